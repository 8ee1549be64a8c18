"""Prompt-Matcher's belief over a list of whole results."""
