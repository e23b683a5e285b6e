"""Linear classifiers that are fast, and right by default on raw data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from separatrix import boolean as boolean
    from separatrix import plot as plot
    from separatrix.core.errors import InputError as InputError
    from separatrix.core.errors import ModelFileError as ModelFileError
    from separatrix.core.errors import SeparatrixError as SeparatrixError
    from separatrix.core.hyperplane import Hyperplane as Hyperplane
    from separatrix.discrete.separability import separability as separability
    from separatrix.estimators.elastic_net import ElasticNet as ElasticNet
    from separatrix.estimators.elastic_net import Lasso as Lasso
    from separatrix.estimators.gaussian_bayes import PooledGaussianNB as PooledGaussianNB
    from separatrix.estimators.least_squares import LinearRegression as LinearRegression
    from separatrix.estimators.logistic import LogisticRegression as LogisticRegression
    from separatrix.estimators.media import ImageVectorizer as ImageVectorizer
    from separatrix.estimators.media import SoundVectorizer as SoundVectorizer
    from separatrix.estimators.min_error import MinErrorClassifier as MinErrorClassifier
    from separatrix.estimators.naive_bayes import BernoulliNB as BernoulliNB
    from separatrix.estimators.naive_bayes import ComplementNB as ComplementNB
    from separatrix.estimators.naive_bayes import MultinomialNB as MultinomialNB
    from separatrix.estimators.perceptron import Perceptron as Perceptron
    from separatrix.estimators.random_search import RandomLinearClassifier as RandomLinearClassifier
    from separatrix.estimators.ridge import Ridge as Ridge
    from separatrix.estimators.ridge import RidgeClassifier as RidgeClassifier
    from separatrix.estimators.rule import RuleClassifier as RuleClassifier
    from separatrix.estimators.svm import LinearSVC as LinearSVC
    from separatrix.estimators.svr import LinearSVR as LinearSVR
    from separatrix.estimators.text import TextVectorizer as TextVectorizer
    from separatrix.estimators.transformers import CategoryEncoder as CategoryEncoder
    from separatrix.estimators.transformers import DateEncoder as DateEncoder
    from separatrix.estimators.transformers import NumberEncoder as NumberEncoder
    from separatrix.estimators.transformers import PolynomialTerms as PolynomialTerms
    from separatrix.estimators.transformers import TableVectorizer as TableVectorizer
    from separatrix.estimators.tuning.bayes_cv import BernoulliNBCV as BernoulliNBCV
    from separatrix.estimators.tuning.bayes_cv import ComplementNBCV as ComplementNBCV
    from separatrix.estimators.tuning.bayes_cv import MultinomialNBCV as MultinomialNBCV
    from separatrix.estimators.tuning.lasso_cv import ElasticNetCV as ElasticNetCV
    from separatrix.estimators.tuning.lasso_cv import LassoCV as LassoCV
    from separatrix.estimators.tuning.logistic_cv import LogisticRegressionCV as LogisticRegressionCV
    from separatrix.estimators.tuning.ridge_cv import RidgeClassifierCV as RidgeClassifierCV
    from separatrix.estimators.tuning.ridge_cv import RidgeCV as RidgeCV
    from separatrix.estimators.tuning.svm_cv import LinearSVCCV as LinearSVCCV
    from separatrix.evaluation.cross_validation import cross_validate as cross_validate
    from separatrix.evaluation.curves import flexibility_curve as flexibility_curve
    from separatrix.evaluation.curves import learning_curve as learning_curve
    from separatrix.evaluation.error import error as error
    from separatrix.evaluation.error import evaluate as evaluate
    from separatrix.evaluation.inference import inference as inference
    from separatrix.evaluation.trials import trials as trials
    from separatrix.evaluation.variation import variation as variation
    from separatrix.io.libsvm import read_libsvm as read_libsvm
    from separatrix.io.notes import DataWarning as DataWarning
    from separatrix.model.model import Model as Model
    from separatrix.model.model import load as load
    from separatrix.plots.report import report as report
    from separatrix.workflow.compare import compare as compare
    from separatrix.workflow.training import train as train

__version__ = "0.1.0"

# Names load on first use, so that predicting never pays for scikit-learn or Numba.
_HOMES = {
    "BernoulliNB": "estimators.naive_bayes",
    "BernoulliNBCV": "estimators.tuning.bayes_cv",
    "CategoryEncoder": "estimators.transformers",
    "ComplementNB": "estimators.naive_bayes",
    "ComplementNBCV": "estimators.tuning.bayes_cv",
    "DataWarning": "io.notes",
    "DateEncoder": "estimators.transformers",
    "ElasticNet": "estimators.elastic_net",
    "ElasticNetCV": "estimators.tuning.lasso_cv",
    "Hyperplane": "core.hyperplane",
    "ImageVectorizer": "estimators.media",
    "InputError": "core.errors",
    "Lasso": "estimators.elastic_net",
    "LassoCV": "estimators.tuning.lasso_cv",
    "LinearRegression": "estimators.least_squares",
    "LinearSVC": "estimators.svm",
    "LinearSVCCV": "estimators.tuning.svm_cv",
    "LinearSVR": "estimators.svr",
    "LogisticRegression": "estimators.logistic",
    "LogisticRegressionCV": "estimators.tuning.logistic_cv",
    "MinErrorClassifier": "estimators.min_error",
    "Model": "model.model",
    "ModelFileError": "core.errors",
    "MultinomialNB": "estimators.naive_bayes",
    "MultinomialNBCV": "estimators.tuning.bayes_cv",
    "NumberEncoder": "estimators.transformers",
    "Perceptron": "estimators.perceptron",
    "PolynomialTerms": "estimators.transformers",
    "PooledGaussianNB": "estimators.gaussian_bayes",
    "RandomLinearClassifier": "estimators.random_search",
    "Ridge": "estimators.ridge",
    "RidgeCV": "estimators.tuning.ridge_cv",
    "RidgeClassifier": "estimators.ridge",
    "RidgeClassifierCV": "estimators.tuning.ridge_cv",
    "RuleClassifier": "estimators.rule",
    "SeparatrixError": "core.errors",
    "SoundVectorizer": "estimators.media",
    "TableVectorizer": "estimators.transformers",
    "TextVectorizer": "estimators.text",
    "compare": "workflow.compare",
    "cross_validate": "evaluation.cross_validation",
    "error": "evaluation.error",
    "evaluate": "evaluation.error",
    "flexibility_curve": "evaluation.curves",
    "inference": "evaluation.inference",
    "learning_curve": "evaluation.curves",
    "load": "model.model",
    "read_libsvm": "io.libsvm",
    "report": "plots.report",
    "separability": "discrete.separability",
    "train": "workflow.training",
    "trials": "evaluation.trials",
    "variation": "evaluation.variation",
}
_MODULES = ("boolean", "plot")
# With `plot` or `report` here, `import *` and `help` would need Matplotlib.
__all__ = sorted({*_HOMES, "boolean"} - {"report"})


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"separatrix.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'separatrix' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"separatrix.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
