"""Telling a Dask collection without importing Dask."""

from typing import Any

from separatrix.core.errors import InputError


def is_dask(data: Any) -> bool:
    return type(data).__module__.startswith("dask.")


def refuse_dask(data: Any, user: str) -> None:
    """Pulling a cluster's rows into this process unasked could exhaust its memory."""
    if is_dask(data):
        raise InputError(
            f"X is a Dask collection, but {user} needs all rows in memory. If they fit there, pass "
            "X.compute(). Otherwise give train the files and a scheduler, or call fit on LogisticRegression, "
            "LinearSVC, LinearRegression, Ridge, RidgeClassifier or a naive Bayes classifier."
        )
