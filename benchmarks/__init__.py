"""Measurements of ctwzip: `python run.py bench [NAME] --help` explains each."""
