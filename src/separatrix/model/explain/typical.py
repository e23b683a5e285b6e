"""The row that explanations start from, and how far each column moves the score around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats, Ints
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.dates import CalendarFeature
from separatrix.model.explain.sources import ColumnSource, IndexSource, Source, TextSource
from separatrix.model.table_encoding import Feature

# Spreads only rank columns, so this many rows say enough.
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Typical:
    """What explanations need to know of the training rows. No prediction depends on it.

    The typical row has each feature at its training mean. But it has no words, and 0 for a LIBSVM feature
    that is 0 in most rows, so that what a row lacks is not given as a reason thousands of times over.
    """

    positions: Ints  # Rising. The features that are not listed are 0.
    means: Floats
    sources: tuple[str, ...]
    spreads: Floats  # (planes, sources): the deviation of each source's contribution.
    deviations: Floats | None = None  # Of each feature of a LIBSVM file.

    @classmethod
    def of(cls, sources: Sequence[Source], linear: LinearModel, X: Data) -> Self:
        """Learn from the features of the training rows, as an array or a sparse matrix."""
        is_dense = isinstance(X, np.ndarray)
        means = np.asarray(X.sum(axis=0, dtype=np.float64)).ravel() / X.shape[0]
        sample = X[:: -(-X.shape[0] // _SAMPLE_ROWS)]
        sample = sample if is_dense or len(sources) == 1 else sample.tocsc()
        weights, deviations = linear.weights - shared_weights(linear), None
        spreads = np.zeros((len(weights), len(sources)))
        for spread, source in zip(spreads.T, sources, strict=True):
            part = sample if len(source.positions) == len(means) else sample[:, source.positions]
            spread[:] = _deviations(part @ weights[:, source.positions].T)
            if isinstance(source, TextSource):
                means[source.positions] = 0
            elif isinstance(source, IndexSource):
                deviations = _deviations(X) if is_dense else _sparse_deviations(X, means)
                means[2 * np.asarray((X != 0).sum(axis=0)).ravel() <= X.shape[0]] = 0
        positions = np.flatnonzero(means)
        return cls(positions, means[positions], tuple(source.name for source in sources), spreads, deviations)


def shared_weights(linear: LinearModel) -> Floats:
    """What the planes of several classes have in common. It moves all scores alike, so it decides nothing."""
    return linear.weights.mean(axis=0) if len(linear.bias) > 1 else np.zeros(linear.weights.shape[1])


def assumed_means(sources: Sequence[Source], width: int) -> Floats:
    """For a model that kept no typical row: numbers at their means, and all categories equally common."""
    means = np.zeros(width)
    for source in sources:
        if isinstance(source, ColumnSource):
            means[source.positions] = np.concatenate([_even_means(feature) for feature in source.features])
    return means


def _even_means(feature: Feature) -> Floats:
    is_one_hot = isinstance(feature, CategoryFeature | CalendarFeature | BendFeature)
    return np.full(feature.width, is_one_hot / feature.width)


def _deviations(values: Floats) -> Floats:
    size = np.maximum(np.abs(values).max(axis=0), np.finfo(np.float64).tiny)  # Squares could overflow.
    return np.asarray((values / size).std(axis=0) * size)


def _sparse_deviations(X: Data, means: Floats) -> Floats:
    gaps = np.bincount(X.indices, (X.data - means[X.indices]) ** 2, len(means))
    zeros = X.shape[0] - np.bincount(X.indices, minlength=len(means))
    return np.asarray(np.sqrt((gaps + zeros * means**2) / X.shape[0]))
