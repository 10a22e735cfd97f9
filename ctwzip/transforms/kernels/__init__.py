"""The transforms' jitted code."""
