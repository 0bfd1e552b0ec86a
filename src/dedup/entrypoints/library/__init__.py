"""The `Deduplicator`, and the wiring behind it."""
