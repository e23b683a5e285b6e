"""The lasso and the elastic net, choosing their own penalty."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats
from separatrix.estimators.base import LinearRegressor
from separatrix.estimators.elastic_net import ElasticNet
from separatrix.estimators.inputs import checked_amounts, checked_number, checked_rows
from separatrix.estimators.iterative import SMOOTH_TOL, checked_l1_ratio
from separatrix.estimators.tuning.lasso_fits import LassoFits
from separatrix.estimators.tuning.own_alpha import mean_scores
from separatrix.estimators.tuning.search import adopt, candidates, fold_scores, folds_for, plain, walk


class ElasticNetCV(LinearRegressor):
    """`ElasticNet` with the `alpha` and `l1_ratio` that cross-validate best, refitted on all rows.

    Parameters and fitted attributes are scikit-learn's, with `ElasticNet`'s differences. By default `eps`
    is 0.001, or less where the columns differ so much in size that the small ones would never be used.
    """

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        eps: float | None = None,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 10_000,
        tol: float | None = SMOOTH_TOL,
        cv: Any = None,
        copy_X: bool = True,
        verbose: int = 0,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        self.l1_ratio = l1_ratio
        self.eps = eps
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.tol = tol
        self.cv = cv
        self.copy_X = copy_X
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.positive = positive
        self.random_state = random_state
        self.selection = selection

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        X = checked_rows(self, X, fitting=True)
        y, weights = checked_amounts(y, X.shape[0], sample_weight, several=False)
        if not (ratios := [checked_l1_ratio(ratio) for ratio in np.ravel(self.l1_ratio).tolist()]):
            raise InputError("l1_ratio must list at least one value.")
        fits = LassoFits(plain(self, ElasticNet), X, y, weights, folds_for(self, X, y))
        paths = [self._path(fits, ratio) for ratio in ratios]
        alphas, errors = (np.array(part) for part in zip(*paths, strict=True))
        ratio, place = divmod(int(mean_scores(errors.reshape(alphas.size, -1)).argmin()), alphas.shape[1])
        self.alpha_, self.l1_ratio_ = float(alphas[ratio, place]), ratios[ratio]
        self.alphas_ = alphas if isinstance(self.alphas, Integral) and len(ratios) > 1 else alphas[0]
        self.mse_path_ = np.squeeze(errors)
        if not fits.converged:
            message = "Some folds stopped short of their optimum. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        adopt(self, plain(self, ElasticNet, alpha=self.alpha_, l1_ratio=self.l1_ratio_).fit(X, y, weights))

    def _path(self, fits: LassoFits, ratio: float) -> tuple[Floats, Floats]:
        fits.estimator.l1_ratio = ratio
        if isinstance(self.alphas, Integral):
            reach = fits.reach() if self.eps is None else checked_number("eps", self.eps)
            top, count = fits.strongest(), checked_number("alphas", self.alphas, whole=True)
            alphas = np.geomspace(top, top * reach, count) if top else np.full(count, 1e-15)
        else:
            alphas = -np.sort(-candidates(fits, "alphas", self.alphas))
        errors = np.empty((len(alphas), len(fits.folds)))
        for position in walk(fits, alphas):
            errors[position] = -fold_scores(fits, None)
        return alphas, errors


class LassoCV(ElasticNetCV):
    """`ElasticNetCV` with the L1 penalty alone.

    >>> X = [[0, 1], [1, 0], [2, 1], [3, 0], [4, 0], [5, 1]]
    >>> LassoCV(cv=3).fit(X, [0, 2, 4, 6, 8, 10]).coef_.round(2).tolist()
    [2.0, 0.0]
    """

    def __init__(
        self,
        *,
        eps: float | None = None,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 10_000,
        tol: float | None = SMOOTH_TOL,
        copy_X: bool = True,
        cv: Any = None,
        verbose: int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        super().__init__(
            l1_ratio=1.0,
            eps=eps,
            alphas=alphas,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            tol=tol,
            cv=cv,
            copy_X=copy_X,
            verbose=verbose,
            n_jobs=n_jobs,
            positive=positive,
            random_state=random_state,
            selection=selection,
        )
