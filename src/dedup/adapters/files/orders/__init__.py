"""Turns a table's rows into orders."""
