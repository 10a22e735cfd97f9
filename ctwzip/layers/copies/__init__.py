"""The layer of copies: what has occurred before is named, and not coded again. See docs/layers/copies.md."""
