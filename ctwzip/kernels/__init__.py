"""The jitted code of the compressor. Importing any module here imports numba."""
