"""Beliefs, selectors and calibration: arrays in, arrays out."""
