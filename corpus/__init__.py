"""Finds, checks and credits the public files that ctwzip is measured on. The files are never committed."""
