"""The ways in: the library, the runner, the command line and the console."""
