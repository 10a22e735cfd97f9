"""The second engine: many context trees, a trained network, and a mixer with experts."""

from ctwzip.methods.forest.method import Forest
from ctwzip.methods.forest.sparing import Best, Lines

__all__ = ["Best", "Forest", "Lines"]
