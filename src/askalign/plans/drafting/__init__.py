"""Drafting a plan from a mapping, the sampled values and what the target declares."""
