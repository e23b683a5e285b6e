import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets, laid out as docs/speed.md describes."""
    if not os.environ.get("SEPARATRIX_DATA"):
        pytest.skip("SEPARATRIX_DATA is not set")
    return Path(os.environ["SEPARATRIX_DATA"])
