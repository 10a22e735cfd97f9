"""What `analyze` and `tree` share: reading a file as symbols, and showing what was found."""
