"""Threads, and the cores and the memory that they may use."""
