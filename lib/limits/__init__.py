"""Confidence intervals and their coverage (Part II)."""
