"""Turning a table's columns into the conditions that a rule chooses among."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.progress import report
from separatrix.core.types import Bools, Data
from separatrix.discrete.rule_thresholds import USUAL_THRESHOLDS, round_thresholds
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import DAY, DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.features.spelling import tidy
from separatrix.model.classes import Classes
from separatrix.model.inputs import Inputs
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.table_inputs import TableInputs
from separatrix.roles.columns import CategoryColumn, DateColumn, LeftOut, NumberColumn, TextColumn
from separatrix.workflow.examples import Examples, Recipe

# Each of a column's rarer values could settle only a few rows.
_MOST_KEYS = 50

Subject = NumberColumn | DateColumn | CategoryColumn


def with_conditions(examples: Examples, negations: bool) -> Examples:
    """Return the examples with conditions as their features. A LIBSVM file's must be conditions already."""
    inputs, X = examples.recipes[0].featurise(np.ones(len(examples.target.y), bool))
    if isinstance(inputs, LibsvmInputs) and np.isin(X.data, (0, 1)).all():
        return examples
    if not isinstance(inputs, TableInputs):
        raise InputError(
            "A rule needs a table, or a LIBSVM file whose values are all 0 or 1. Choose another learner."
        )
    if any(isinstance(each, BendFeature | ProductFeature | FunctionFeature) for each in inputs.features):
        raise InputError(
            "A rule makes its own conditions from the columns. "
            "Leave out --bends, --degree, --interact and features=, or choose another learner."
        )
    subjects = [column for column in examples.columns if isinstance(column, Subject)]
    if not subjects:
        raise InputError("A rule needs numbers, categories or dates, and not text. Choose another learner.")

    def featurise(rows: Bools) -> tuple[Inputs, Data]:
        conditions, marks = _fit_conditions(subjects, rows, examples.target.y == 1, negations)
        return replace(inputs, features=tuple(conditions)), marks

    columns = [
        LeftOut(c.name, "a rule uses no text") if isinstance(c, TextColumn) else c for c in examples.columns
    ]
    return replace(examples, columns=columns, recipes=[Recipe("conditions", featurise)])


def only_terms(
    examples: Examples, inputs: Inputs, linear: LinearModel, X: Data
) -> tuple[Inputs, LinearModel, Data]:
    """Drop the conditions that a rule does not use, so that new rows need only the columns that it names."""
    if not (isinstance(inputs, TableInputs) and isinstance(inputs.features[0], ConditionFeature)):
        return inputs, linear, X
    output = examples.target.output
    assert isinstance(output, Classes)
    used = np.flatnonzero(linear.weights).tolist() or [0]  # A model needs a feature.
    terms: list[Any] = [inputs.features[j] for j in used]
    weights, bias, X = linear.weights[:, used], linear.bias.copy(), X[:, used].astype(np.float64)
    pairs = {c.name: c for c in examples.columns if isinstance(c, CategoryColumn) and len(c.values.keys) == 2}
    for j in np.flatnonzero(weights[0] * (2 * output.positive_index - 1) < 0):
        if column := pairs.get(terms[j].column):  # "sex = female" reads better than "sex is not male".
            terms[j] = _is_value(column, terms[j].subject, 1 - column.values.keys.index(terms[j].key))
            bias, weights[0, j], X[:, j] = bias + weights[0, j], -weights[0, j], 1 - X[:, j]
    return replace(inputs, features=tuple(terms)), LinearModel(weights, bias), X


def _fit_conditions(
    subjects: Sequence[Subject], rows: Bools, labels: Bools, negations: bool
) -> tuple[list[ConditionFeature], Bools]:
    """Learn from the marked rows alone, and say which of all rows meet each condition."""
    found: list[tuple[ConditionFeature, Any]] = []
    for column in subjects:
        report(f"Making conditions of {column.name}")
        if isinstance(column, CategoryColumn):
            found += [(each, column.values) for each in _of_categories(column, rows, negations)]
        else:
            found += [(each, column.compared()) for each in _of_amounts(column, rows, labels)]
    return [each for each, _ in found], np.array([each.holds(values) for each, values in found]).T


def _of_categories(column: CategoryColumn, rows: Bools, negations: bool) -> list[ConditionFeature]:
    subject, counts = column.feature(rows), column.values.counts(rows)
    codes = sorted(code for code in np.argsort(-counts, kind="stable")[:_MOST_KEYS].tolist() if counts[code])
    if negations and len(codes) == 2:  # Each is the other's negation.
        codes = codes[1:]
    return [_is_value(column, subject, code) for code in codes]


def _is_value(column: CategoryColumn, subject: CategoryFeature, code: int) -> ConditionFeature:
    key = column.values.keys[code]
    return ConditionFeature(subject, key=key, spelling=tidy(column.values.spellings[code][0]) if key else "")


def _of_amounts(column: NumberColumn | DateColumn, rows: Bools, labels: Bools) -> list[ConditionFeature]:
    known = rows & ~column.empty()
    subject: NumberFeature | DateFeature
    if isinstance(column, DateColumn):  # Its thresholds are midnights.
        subject = DateFeature.fit(column.name, column.seconds, rows, column.order, column.serial)
        values, unit = np.ceil(column.seconds[known] / DAY), DAY
    else:
        subject, values, unit = column.feature(rows), column.values[known], 1
    cuts = round_thresholds(values, labels[known], np.ones(len(values)), USUAL_THRESHOLDS)
    conditions = [ConditionFeature(subject, cut * unit) for cut in cuts]
    return [*conditions, ConditionFeature(subject)] if subject.flags_empty or not cuts else conditions
