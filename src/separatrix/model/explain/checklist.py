"""Reading a model's weights as a checklist, where they are one."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from separatrix.core.types import Data
from separatrix.discrete.rule_checklist import Checklist
from separatrix.features.conditions import ConditionFeature
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.model.model import Model


def checklist_of(model: "Model") -> Checklist | None:
    inputs, output = model.inputs, model.output
    if not (isinstance(output, Classes) and output.planes == 1) or output.threshold:
        return None
    if isinstance(inputs, TableInputs):
        conditions = [feature for feature in inputs.features if isinstance(feature, ConditionFeature)]
        are_conditions = len(conditions) == len(inputs.features)
    else:
        are_conditions = isinstance(inputs, LibsvmInputs) and model.summary.get("learner") == "rule"
    side = output.positive_index
    weights, bias = (2 * side - 1) * model.linear.weights[0], (2 * side - 1) * float(model.linear.bias[0])
    if not (are_conditions and np.isin(weights, (-1, 0, 1)).all() and bias % 1 == 0.5):
        return None

    def phrase(position: int, negated: bool) -> str:
        if isinstance(inputs, LibsvmInputs):
            return f"feature {position + inputs.index_base} = {int(not negated)}"
        return conditions[position].phrase(negated)

    return Checklist.of_plane(weights, bias, (output.labels[side], output.labels[1 - side]), phrase)


def ticked_checklist(model: "Model", X: Data, row: int) -> Checklist | None:
    """Mark the terms that one row of the features X meets."""
    if (checklist := checklist_of(model)) is None:
        return None
    assert isinstance(model.output, Classes)
    weights = model.linear.weights[0] * (2 * model.output.positive_index - 1)
    values = [(X @ np.eye(1, len(weights), j)[0])[row] for j in np.flatnonzero(weights).tolist()]
    if not np.isin(values, (0, 1)).all():  # A LIBSVM row may hold any number.
        return None
    return replace(checklist, met=tuple((np.equal(values, 1) == (weights[weights != 0] > 0)).tolist()))
