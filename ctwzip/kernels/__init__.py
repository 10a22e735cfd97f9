"""The jitted code of the compressor. Every module here but `layout` imports numba."""
