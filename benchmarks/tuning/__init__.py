"""Derives the engine's models from the tuning half of the mixed set. `benchmarks.tune` is the command."""
