"""What the business talks about: orders, links, customers and decisions."""
