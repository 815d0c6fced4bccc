"""Ranking by counts of successes (Part I)."""
