"""Turns what people typed into values that can be compared."""
