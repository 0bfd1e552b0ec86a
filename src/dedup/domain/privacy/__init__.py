"""Tells personal data from the rest, and recognises an erased person without keeping them."""
