"""Which of our learners suit an array, when a user names none."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from separatrix.estimators.gaussian_bayes import PooledGaussianNB
from separatrix.estimators.least_squares import LinearRegression
from separatrix.estimators.logistic import LogisticRegression
from separatrix.estimators.naive_bayes import BernoulliNB, MultinomialNB
from separatrix.estimators.perceptron import Perceptron
from separatrix.estimators.ridge import RidgeClassifier
from separatrix.estimators.svm import LinearSVC
from separatrix.estimators.svr import LinearSVR
from separatrix.estimators.tuning.lasso_cv import LassoCV
from separatrix.estimators.tuning.ridge_cv import RidgeCV
from separatrix.evaluation.intervals import Kind
from separatrix.evaluation.sample import Sample

_MOST_CLASSES = 30


def our_learners(sample: Sample) -> dict[str, Any]:
    if sample.labels is None:
        # No one alpha suits every scale of X and y, so these choose their own within each fold.
        learners = {"least-squares": LinearRegression(), "ridge": RidgeCV(cv=5)}
        if sample.y.ndim == 1:
            learners |= {"lasso": LassoCV(alphas=20), "svm": _scaled(LinearSVR(), sample.X)}
        return learners
    return {
        "logistic": LogisticRegression(),
        "svm": LinearSVC(),
        "perceptron": _scaled(Perceptron(), sample.X),
        "naive-bayes": _naive_bayes(sample.X),
        "least-squares": RidgeClassifier(),
    }


def guessed_kind(y: Any) -> Kind:
    """Numbers are classes if they are whole, repeat, and are few or count up from 0 or 1."""
    y = np.asarray(y)
    if y.dtype.kind not in "fiu" or not y.size:
        return "error"
    distinct = np.unique(y)
    counts_up = distinct[0] in (0, 1) and distinct[-1] <= len(distinct)
    is_few = len(distinct) <= max(2, len(y) / 2) and (len(distinct) <= _MOST_CLASSES or counts_up)
    return "error" if is_few and (distinct == distinct.round()).all() else "squared"


def _scaled(learner: Any, X: Any) -> Any:
    return learner if sparse.issparse(X) else make_pipeline(StandardScaler(), learner)


def _naive_bayes(X: Any) -> Any:
    cells = X.data if sparse.issparse(X) else np.asarray(X, np.float64)
    if ((cells == 0) | (cells == 1)).all():
        return BernoulliNB()
    return MultinomialNB() if sparse.issparse(X) and cells.min() >= 0 else PooledGaussianNB()
