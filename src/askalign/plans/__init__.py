"""From a mapping to loaded data."""
