"""Checks and rebuilds the whole store."""
