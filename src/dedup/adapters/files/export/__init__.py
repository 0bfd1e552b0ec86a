"""Writes tables to files."""
