"""The protocol of a predictor, the simplest ones, their mixtures, and the codes that they define."""
