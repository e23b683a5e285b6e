"""Standard errors of a trained model's weights, in the user's own columns, units and labels."""

import warnings
from dataclasses import replace

from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Data
from separatrix.evaluation.inference import Inference, inference
from separatrix.features.bends import BendFeature
from separatrix.features.design import Design
from separatrix.features.products import ProductFeature
from separatrix.io.notes import note
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.table_inputs import TableInputs
from separatrix.roles.columns import LeftOut
from separatrix.workflow.examples import Examples
from separatrix.workflow.fitting import Fit


def measure_uncertainty(examples: Examples, final: Fit) -> Inference | None:
    """Return the table, or say in a note why there is none. The model is worth keeping either way."""
    report("Finding standard errors")
    try:
        return _measure(examples, final)
    except InputError as reason:
        note(str(reason))
        return None


def _measure(examples: Examples, final: Fit) -> Inference:
    output, y = examples.target.output, examples.target.y
    if not final.is_maximum_likelihood:
        remedy = "logistic --penalty none" if isinstance(output, Classes) else "least-squares"
        raise InputError(
            f"There are no standard errors for this fit. They need plain least squares or logistic "
            f"regression, as a penalty or another rule moves the weights by an unknown amount, and intervals "
            f"around them would miss the true values. Pass --learner {remedy}."
        )
    names, X = _readable_features(examples, final)
    # With no penalty, other units and a reference level give the same model, only in other terms.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = inference(clone(final.estimator).fit(X, y), X, y, names=names)
    if isinstance(output, Classes):
        return replace(found, reference=output.labels[0], outcomes=list(output.labels[1:]))
    return replace(found, outcomes=[output.column])


def _readable_features(examples: Examples, final: Fit) -> tuple[list[str], Data]:
    if isinstance(inputs := final.inputs, LibsvmInputs):
        return [f"feature {inputs.index_base + j}" for j in range(inputs.width)], final.X
    if not isinstance(inputs, TableInputs) or any(
        isinstance(feature, BendFeature | ProductFeature) for feature in inputs.features
    ):
        raise InputError(
            "There are standard errors only for a table's plain terms, whose weights can be read one by one. "
            "Leave out --bends, --degree and --interact."
        )
    terms = [
        each for column in examples.columns if not isinstance(column, LeftOut) for each in column.terms()
    ]
    if not terms:
        raise InputError("There are no standard errors, as every column is the same in every row.")
    return [name for each in terms for name in each.names], Design([each.block for each in terms]).to_matrix()
