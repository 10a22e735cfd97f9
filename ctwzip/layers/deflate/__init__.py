"""The deflate layer: open the streams in gzip, zip, PDF and PNG files, and restore them bit for bit.

`Scanner` cuts the input into segments. `open_segment` turns one into plain bytes, and `restore` turns those
back. docs/methods/deflate.md is the specification.

FROZEN since format 2: all that `restore` runs. Which streams are opened, and how, may change.
"""

from ctwzip.layers.deflate.opening import Opened, open_segment
from ctwzip.layers.deflate.restoring import memory_needed, restore
from ctwzip.layers.deflate.scanner import Scanner, Segment

__all__ = ["Opened", "Scanner", "Segment", "memory_needed", "open_segment", "restore"]
