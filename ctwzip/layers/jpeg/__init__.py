"""The layer of photographs: undo a JPEG's Huffman code, and model its coefficients.

See docs/layers/jpeg.md.
"""
