"""The jitted code that reads and writes scans, and that codes their coefficients."""
