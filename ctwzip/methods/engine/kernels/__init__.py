"""The engine's jitted code. `engine.py` has the loop."""
