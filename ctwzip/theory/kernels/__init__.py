"""The jitted code of the theory library. Importing any module here but `layout` imports numba."""
