"""The jitted code that reads and writes scans, and predicts their coefficients."""
