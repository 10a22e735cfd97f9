"""What the kernels share with their callers. This module imports no numba."""

NOISE_WINDOW = 4096  # bytes that are judged to be noise, or not, together
