"""Decides which links are one person."""
