"""The jitted filters of PNG."""
