"""Linear classifiers that are fast, and right by default on raw data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from separatrix.core.errors import InputError as InputError
    from separatrix.core.errors import ModelFileError as ModelFileError
    from separatrix.core.errors import SeparatrixError as SeparatrixError
    from separatrix.core.hyperplane import Hyperplane as Hyperplane
    from separatrix.estimators.elastic_net import ElasticNet as ElasticNet
    from separatrix.estimators.elastic_net import Lasso as Lasso
    from separatrix.estimators.gaussian_bayes import PooledGaussianNB as PooledGaussianNB
    from separatrix.estimators.least_squares import LinearRegression as LinearRegression
    from separatrix.estimators.logistic import LogisticRegression as LogisticRegression
    from separatrix.estimators.naive_bayes import BernoulliNB as BernoulliNB
    from separatrix.estimators.naive_bayes import ComplementNB as ComplementNB
    from separatrix.estimators.naive_bayes import MultinomialNB as MultinomialNB
    from separatrix.estimators.perceptron import Perceptron as Perceptron
    from separatrix.estimators.ridge import Ridge as Ridge
    from separatrix.estimators.ridge import RidgeClassifier as RidgeClassifier
    from separatrix.estimators.svm import LinearSVC as LinearSVC
    from separatrix.estimators.svr import LinearSVR as LinearSVR
    from separatrix.evaluation.error import error as error
    from separatrix.evaluation.inference import inference as inference
    from separatrix.io.libsvm import read_libsvm as read_libsvm
    from separatrix.io.notes import DataWarning as DataWarning
    from separatrix.model.model import Model as Model
    from separatrix.model.model import load as load
    from separatrix.workflow.training import train as train

__version__ = "0.1.0"

# Names load on first use, so that predicting never pays for scikit-learn or Numba.
_HOMES = {
    "BernoulliNB": "estimators.naive_bayes",
    "ComplementNB": "estimators.naive_bayes",
    "DataWarning": "io.notes",
    "ElasticNet": "estimators.elastic_net",
    "Hyperplane": "core.hyperplane",
    "InputError": "core.errors",
    "Lasso": "estimators.elastic_net",
    "LinearRegression": "estimators.least_squares",
    "LinearSVC": "estimators.svm",
    "LinearSVR": "estimators.svr",
    "LogisticRegression": "estimators.logistic",
    "Model": "model.model",
    "ModelFileError": "core.errors",
    "MultinomialNB": "estimators.naive_bayes",
    "Perceptron": "estimators.perceptron",
    "PooledGaussianNB": "estimators.gaussian_bayes",
    "Ridge": "estimators.ridge",
    "RidgeClassifier": "estimators.ridge",
    "SeparatrixError": "core.errors",
    "error": "evaluation.error",
    "inference": "evaluation.inference",
    "load": "model.model",
    "read_libsvm": "io.libsvm",
    "train": "workflow.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'separatrix' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"separatrix.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
