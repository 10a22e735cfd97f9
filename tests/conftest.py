"""Settings for every test."""

import pytest
from hypothesis import HealthCheck, settings

from ctwzip.layers.deflate import gains
from ctwzip.policy import unwrapping

# Seeded, and free of clocks: a kernel's first use may compile it.
settings.register_profile(
    "ctwzip", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("ctwzip")


@pytest.fixture
def at_any_cost(monkeypatch):
    """Open wrappings even where that does not pay."""
    monkeypatch.setattr(unwrapping, "PART_COST", -(1 << 30))
    monkeypatch.setattr(gains, "likely_gain", lambda *_: (0.5, False))
