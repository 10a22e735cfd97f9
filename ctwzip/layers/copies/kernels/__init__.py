"""The jitted code that finds copies, codes their list and carries them out."""
