"""Finding people by what an operator types."""
