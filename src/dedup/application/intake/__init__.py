"""Takes orders in: screens them, applies them, and keeps the ones that fail."""
