"""Reads dates, amounts and column names as people write them, for files and sources alike."""
