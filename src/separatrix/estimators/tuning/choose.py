"""Which estimators have a quick way through the folds."""

from importlib import import_module
from typing import Any

from separatrix.core.folds import Folds
from separatrix.core.types import Data
from separatrix.estimators.tuning.fold_fits import FoldFits

# By name, so that one estimator's folds import no other's solver. A user's subclass may fit in its own way.
_HOMES = {
    "logistic.LogisticRegression": "convex_fits.LogisticFits",
    "svm.LinearSVC": "convex_fits.ConvexFits",
    "svr.LinearSVR": "convex_fits.TubeFits",
    "least_squares.LinearRegression": "ridge_fits.RidgeFits",
    "ridge.Ridge": "ridge_fits.RidgeFits",
    "ridge.RidgeClassifier": "ridge_fits.RidgeFits",
    "elastic_net.ElasticNet": "lasso_fits.LassoFits",
    "elastic_net.Lasso": "lasso_fits.LassoFits",
    "naive_bayes.BernoulliNB": "bayes_fits.BayesFits",
    "naive_bayes.ComplementNB": "bayes_fits.BayesFits",
    "naive_bayes.MultinomialNB": "bayes_fits.BayesFits",
    "gaussian_bayes.PooledGaussianNB": "bayes_fits.BayesFits",
    "mixed_bayes.MixedNB": "bayes_fits.BayesFits",
}


def has_fold_fits(estimator: Any) -> bool:
    return _name(estimator) in _HOMES


def fold_fits(estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> FoldFits:
    module, name = _HOMES[_name(estimator)].split(".")
    kind: type[FoldFits] = getattr(import_module(f"separatrix.estimators.tuning.{module}"), name)
    return kind(estimator, X, y, sample_weight, folds)


def _name(estimator: Any) -> str:
    kind = type(estimator)
    return f"{kind.__module__}.{kind.__name__}".removeprefix("separatrix.estimators.")
