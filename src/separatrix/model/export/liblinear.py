"""A model as a LIBLINEAR model file, from which LIBLINEAR predicts what we do."""

from typing import TYPE_CHECKING

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Floats
from separatrix.io.liblinear import CRAMMER_SINGER, MAX_LABEL, LiblinearModel, model_text
from separatrix.io.notes import note, quoted
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.links import Logit, NormalisedSigmoids

if TYPE_CHECKING:
    from separatrix.model.model import Model

# Once a model is trained, its solver's number says only how scores become answers.
_WITH_PROBABILITIES, _WITHOUT_PROBABILITIES, _REGRESSION = 0, 2, 11


def to_liblinear(model: "Model") -> str:
    if not isinstance(model.inputs, LibsvmInputs):
        raise InputError(
            "A LIBLINEAR model cannot hold how this model makes features from its input. "
            "Train on a LIBSVM file, or export to python."
        )
    if model.inputs.index_base != 1:
        raise InputError(
            "This model was trained on a file with index 0, which LIBLINEAR does not read. "
            "Number the features from 1, and train again."
        )
    planes = np.column_stack([model.linear.weights, model.linear.bias]).T
    solver = _REGRESSION
    labels: tuple[int, ...] = ()
    if isinstance(classes := model.output, Classes):
        labels, planes = _oriented(classes, planes)
        solver = _solver(model, classes)
    has_bias = planes[-1].any()
    file = LiblinearModel(solver, labels, planes if has_bias else planes[:-1], 1.0 if has_bias else -1.0)
    return b"".join(model_text(file)).decode()


def _oriented(classes: Classes, planes: Floats) -> tuple[tuple[int, ...], Floats]:
    """Of two labels, LIBLINEAR answers the first where the score is above zero."""
    for label, value in zip(classes.labels, classes.values().tolist(), strict=True):
        if isinstance(value, str) or value != int(value) or abs(value) > MAX_LABEL:
            raise InputError(
                f"LIBLINEAR's labels are 32-bit whole numbers, and {quoted(label)} is not one. "
                f"Number the classes, and train again."
            )
    labels = tuple(map(int, classes.values().tolist()))
    if len(labels) > 2:
        return labels, planes
    if classes.threshold is None:
        return labels[::-1], planes
    labels, planes = (labels[::-1], planes.copy()) if classes.positive_index else (labels, -planes)
    planes[-1] -= classes.threshold
    return labels, planes


def _solver(model: "Model", classes: Classes) -> int:
    """Name a logistic solver only if `predict -b 1` would give this model's probabilities."""
    is_pair = len(classes.labels) == 2
    if isinstance(model.link, Logit if is_pair else NormalisedSigmoids) and not classes.threshold:
        return _WITH_PROBABILITIES
    if model.link is not None:
        note(
            "LIBLINEAR's formula would not give this model's probabilities, so the file is marked as an "
            "SVM. It gives the same predictions, and `predict -b 1` refuses it."
        )
    return _WITHOUT_PROBABILITIES if is_pair else CRAMMER_SINGER
