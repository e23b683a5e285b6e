"""A classifier's fits and scores on every fold at every C, and the final fit that starts from them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.folds import Folds
from separatrix.core.types import Data, Floats, Ints, Labels
from separatrix.estimators.tuning.choose import fold_fits
from separatrix.estimators.tuning.convex_fits import ConvexFits
from separatrix.estimators.tuning.search import candidates, fold_scores, walk


@dataclass(frozen=True, eq=False)
class Trace:
    """The arrays' axes are fold and C."""

    Cs: Floats
    labels: Labels
    scores: Floats
    losses: Floats
    n_iter: Ints
    planes: Floats  # Its further axes are class, and column with the bias last.

    @classmethod
    def of(
        cls, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds, Cs: Any, scoring: Any
    ) -> Self:
        fits = fold_fits(estimator, X, y, sample_weight, folds)
        assert isinstance(fits, ConvexFits)
        assert fits.labels is not None
        Cs, n_planes = candidates(fits, "Cs", Cs), 1 if len(fits.labels) == 2 else len(fits.labels)
        shape = len(folds), len(Cs)
        planes = np.empty((*shape, n_planes, X.shape[1] + 1))
        trace = cls(Cs, fits.labels, np.empty(shape), np.empty(shape), np.empty(shape, np.int32), planes)
        for place in walk(fits, Cs):
            held_out = fits.scores()
            trace.scores[:, place] = fold_scores(fits, scoring or "accuracy", held_out)
            trace.losses[:, place] = -fold_scores(fits, None, held_out)
            trace.n_iter[:, place] = fits.n_iter
            for plane, model in zip(trace.planes[:, place], fits.models(), strict=True):
                plane[:, :-1], plane[:, -1] = model.weights, model.bias
        if not fits.converged:
            advice = "Some folds reached no optimum, so their scores are rough. Raise max_iter, or lower C."
            warnings.warn(advice, ConvergenceWarning, stacklevel=4)
        return trace

    @staticmethod
    def best(scores: Floats, losses: Floats) -> tuple[int, ...]:
        """Return the place of the highest mean over the first axis. Folds with no score have no say."""
        score, loss = (np.nansum(array, axis=0) for array in (scores, losses))
        place = np.where(score >= score.max() - 1e-12 * abs(score.max()), loss, np.inf).argmin()
        return tuple(map(int, np.unravel_index(place, score.shape)))


def refit(estimator: Any, planes: Floats, X: Data, y: Any, sample_weight: Any) -> Any:
    """Fit all rows, starting from the mean of the folds' planes."""
    if np.isfinite(start := planes.mean(axis=0)).all():
        estimator.warm_start, estimator.coef_, estimator.intercept_ = True, start[:, :-1], start[:, -1]
    return estimator.fit(X, y, sample_weight)
