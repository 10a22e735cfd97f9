"""The arithmetic of the recovery records."""
