"""Designs and trains the models of photographs."""
