"""Turn probabilities and numbers into bytes. Released methods use these: speed may change, bits may not."""
