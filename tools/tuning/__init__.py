"""Derives the engine's models from the tuning half of the mixed set. `tools.tuning.tune` is the command."""
