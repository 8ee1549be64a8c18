"""Small helpers that know nothing of schemas."""
