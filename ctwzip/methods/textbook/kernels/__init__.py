"""The textbook model's jitted code."""
