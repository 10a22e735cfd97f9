"""Derive the forest's models and networks."""
