"""The polling runner, its metrics and its health check."""
