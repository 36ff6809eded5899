"""A library keeps documents for years, in a permanent catalogue and key files made from it."""
