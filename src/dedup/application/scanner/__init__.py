"""Finds changed orders in a source."""
