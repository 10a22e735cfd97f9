"""The parts of models that methods share. Released methods use these: speed may change, bits may not."""
