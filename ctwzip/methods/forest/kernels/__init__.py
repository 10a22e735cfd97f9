"""The jitted code of the forest."""
