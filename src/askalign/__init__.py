"""Align two schemas, asking only the questions that remove the most uncertainty."""
