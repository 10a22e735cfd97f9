"""The parts of the model of coefficients."""
