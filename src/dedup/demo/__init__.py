"""Invented bookings whose true people are known: for the demo, the tests and the benchmark."""
