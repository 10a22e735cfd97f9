"""Settings for every test."""

from hypothesis import HealthCheck, settings

# Seeded, and free of clocks: a kernel's first use may compile it.
settings.register_profile(
    "ctwzip", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("ctwzip")
