"""The jitted code of the arrays layer."""
