"""The second engine: many context trees, a trained network, and a mixer with experts.

FROZEN since format 2, the files in `models/` and the encoder's choices included. Its speed may change
here, but no bit that it writes or reads.
"""

from ctwzip.methods.forest.method import Forest
from ctwzip.methods.forest.sparing import Best, Lines

__all__ = ["Best", "Forest", "Lines"]
