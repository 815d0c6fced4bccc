"""Hypothesis tests (Part IV)."""
