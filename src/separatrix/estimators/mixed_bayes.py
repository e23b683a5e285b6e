"""Naive Bayes for a table of measurements, categories and counts."""

from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.types import Ints
from separatrix.estimators.gaussian_bayes import PooledGaussianNB
from separatrix.estimators.inputs import checked_number
from separatrix.matrix.base import Matrix
from separatrix.matrix.ranges import cell_outside
from separatrix.solvers import likelihoods
from separatrix.solvers.class_sums import Counts, Moments


class MixedNB(PooledGaussianNB):
    """Add up the evidence of independent parts of a row. `decision_function` gives log odds.

    - `gaussian_columns` lists the measurements, which are modelled as in `PooledGaussianNB`.
    - Each of `groups` lists the columns of one multinomial: a category's one-hot columns, or a text's
      counts. A group of one column is a 0/1 flag. `alpha` smooths them all.
    - The columns left over form one more multinomial. Several categories can share it, and then differ
      from separate groups only in their smoothing.

    >>> X = [[1.0, 1, 0], [2.0, 1, 0], [3.0, 0, 1], [4.0, 0, 1]]
    >>> model = MixedNB(gaussian_columns=[0], groups=[[1, 2]]).fit(X, ["a", "a", "b", "b"])
    >>> model.predict_proba([[2.5, 0, 1]]).round(3).tolist()
    [[0.25, 0.75]]
    """

    def __init__(
        self,
        gaussian_columns: Any = (),
        *,
        groups: Any = (),
        alpha: float = 1.0,
        priors: Any = None,
        var_smoothing: float = 1e-9,
    ) -> None:
        super().__init__(priors=priors, var_smoothing=var_smoothing)
        self.gaussian_columns = gaussian_columns
        self.groups = groups
        self.alpha = alpha

    def _check_cells(self, matrix: Matrix) -> None:
        gaussian, flags, _ = self._parts()
        columns = np.arange(matrix.n_columns)
        self._refuse_negative_counts(
            matrix, "Add its column to gaussian_columns.", ~np.isin(columns, gaussian)
        )
        if len(flags) and (cell := cell_outside(matrix, 1, np.isin(columns, flags))):
            raise InputError(f"{cell}, but a group of one column is a 0/1 flag. Add it to gaussian_columns.")

    def _likelihood(self, moments: Moments) -> LinearModel:
        alpha = max(checked_number("alpha", self.alpha, zero=True), likelihoods.LEAST_ALPHA)
        gaussian, flags, multinomials = self._parts()
        sizes, means, scatter = moments
        sums = np.maximum(means * sizes[:, None], 0)
        measurements = Moments(sizes, means[:, gaussian], scatter[gaussian])
        parts = [
            (gaussian, likelihoods.gaussian(measurements, self.var_[gaussian])),
            (flags, likelihoods.bernoulli(Counts(sizes, sums[:, flags]), alpha)[0]),
            *((columns, likelihoods.multinomial(sums[:, columns], alpha)) for columns in multinomials),
        ]
        weights = np.empty(means.shape)
        for columns, part in parts:
            weights[:, columns] = part.weights
        return LinearModel(weights, np.sum([part.bias for _, part in parts], axis=0))

    def _parts(self) -> tuple[Ints, Ints, list[Ints]]:
        """Return the Gaussian columns, the flags, and the columns of each multinomial."""
        gaussian = self._columns("gaussian_columns", self.gaussian_columns)
        groups = [self._columns("each of groups", group) for group in self.groups]
        uses = np.bincount(np.concatenate([gaussian, *groups]), minlength=self.n_features_in_)
        if uses.max() > 1:
            raise InputError(f"Column {uses.argmax()} is listed twice in gaussian_columns and groups.")
        flags = np.array([group[0] for group in groups if len(group) == 1], np.intp)
        multinomials = [group for group in groups if len(group) > 1]
        return gaussian, flags, multinomials if uses.all() else [*multinomials, np.flatnonzero(uses == 0)]

    def _columns(self, name: str, listed: Any) -> Ints:
        columns, width = np.asarray(listed), self.n_features_in_
        is_list = columns.ndim == 1 and (columns.dtype.kind in "iu" or not columns.size)
        if not (is_list and ((columns >= 0) & (columns < width)).all()):
            raise InputError(f"{name} must list column numbers from 0 to {width - 1}, not {listed!r}.")
        return columns.astype(np.intp)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = not np.size(self.gaussian_columns)
        tags.classifier_tags.poor_score = True
        return tags
