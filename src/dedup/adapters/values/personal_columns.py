"""Tells from a column's name whether it may hold personal data."""

from dedup.domain.privacy.columns import looks_personal as looks_personal
