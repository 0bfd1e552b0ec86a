"""Reads CSV, XLSX and JSON Lines as a header and rows of text."""
