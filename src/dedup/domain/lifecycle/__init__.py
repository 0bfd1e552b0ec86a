"""What a change does to links, profiles, customer ids and their history."""
