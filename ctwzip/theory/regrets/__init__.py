"""Regret: the best member of a class in hindsight, the bounds, and predictors that come near the least."""
