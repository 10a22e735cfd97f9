"""The jitted code of the deflate layer."""
