"""Linear classifiers that are fast, and right by default on raw data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from separatrix.core.errors import InputError as InputError
    from separatrix.core.errors import ModelFileError as ModelFileError
    from separatrix.core.errors import SeparatrixError as SeparatrixError
    from separatrix.core.hyperplane import Hyperplane as Hyperplane
    from separatrix.estimators.logistic import LogisticRegression as LogisticRegression
    from separatrix.estimators.svm import LinearSVC as LinearSVC
    from separatrix.evaluation.error import error as error
    from separatrix.io.libsvm import read_libsvm as read_libsvm
    from separatrix.io.notes import DataWarning as DataWarning
    from separatrix.model.model import Model as Model
    from separatrix.model.model import load as load
    from separatrix.workflow.training import train as train

__version__ = "0.1.0"

# Names load on first use, so that predicting never pays for scikit-learn or Numba.
_HOMES = {
    "DataWarning": "io.notes",
    "Hyperplane": "core.hyperplane",
    "InputError": "core.errors",
    "LinearSVC": "estimators.svm",
    "LogisticRegression": "estimators.logistic",
    "Model": "model.model",
    "ModelFileError": "core.errors",
    "SeparatrixError": "core.errors",
    "error": "evaluation.error",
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
