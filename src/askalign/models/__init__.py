"""Fetching and running the encoder and the local language model."""
