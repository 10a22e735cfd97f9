import pandas as pd
import pytest

from benchmarks.harness.local_cluster import local_cluster


@pytest.fixture(scope="package")
def cluster():
    """Two workers, for the tests that harm neither."""
    with local_cluster(2) as cluster:
        yield cluster


@pytest.fixture
def frame():
    return pd.DataFrame({"number": range(600), "square": [n * n for n in range(600)]})
