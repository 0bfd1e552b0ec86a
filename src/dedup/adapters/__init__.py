"""The ports, implemented for databases, files and memory."""
