"""Stage1 identifies the people on orders, and Stage2 groups them into customers."""
