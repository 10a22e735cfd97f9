"""Exactly reversible changes that make bytes easier to model."""
