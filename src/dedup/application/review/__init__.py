"""The operator's decisions, and explanations of what the matcher did."""
