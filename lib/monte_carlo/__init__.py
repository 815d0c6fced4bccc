"""Sampling and resampling (Part III)."""
