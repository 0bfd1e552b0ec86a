"""What the use cases need from a store, a source and a sink."""
