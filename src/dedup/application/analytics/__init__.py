"""Keeps the analytics database equal to the store."""
