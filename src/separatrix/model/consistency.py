"""What must hold among the fields of a loaded model, so that later code can trust them."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.calibration import Calibration
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import CALENDAR, CalendarFeature, DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import MOST_FACTORS, ProductFeature
from separatrix.features.text import TextFeature
from separatrix.io.date_rules import DAY_FIRST, MONTH_FIRST
from separatrix.model.classes import Classes
from separatrix.model.explain.typical import Typical
from separatrix.model.field_types import conforms
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.links import NormalisedSigmoids
from separatrix.model.table_encoding import Feature, columns_of, readers_of
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.model.model import Model

_MOST_WORDS_A_TERM = 100
_SPACE = ord(" ")
# A column has one role, though it may have several features.
_REFINES: dict[type, type] = {BendFeature: NumberFeature, CalendarFeature: DateFeature}


def is_consistent(model: "Model") -> bool:
    """The fields have their declared types already. Some faults raise a ValueError or a LookupError."""
    inputs, output, linear = model.inputs, model.output, model.linear
    if isinstance(inputs, TableInputs) and not _is_sound_table(inputs):
        return False
    if isinstance(inputs, LibsvmInputs) and inputs.index_base not in (0, 1):
        return False
    if isinstance(output, Classes):
        if len(output.labels) < 2 or not _are_distinct(output.labels) or len(output.values()) < 2:
            return False
    elif model.link is not None:
        return False
    planes = output.planes
    return (
        inputs.width > 0
        and (linear.weights.shape, linear.bias.shape) == ((planes, inputs.width), (planes,))
        and not (isinstance(model.link, Calibration) and model.link.offsets.shape != (planes,))
        and not (isinstance(model.link, NormalisedSigmoids) and planes == 1)
        and (model.typical is None or _is_sound_typical(model.typical, planes, inputs.width))
        and _is_sound_summary(model.summary)
    )


def _is_sound_table(inputs: TableInputs) -> bool:
    readings: dict[str, set[type]] = {}
    for feature in inputs.features:
        for part in readers_of(feature):
            readings.setdefault(part.column, set()).add(_REFINES.get(type(part), type(part)))
    return (
        _are_distinct(inputs.columns)
        and {column for feature in inputs.features for column in columns_of(feature)} <= set(inputs.columns)
        and all(len(roles) == 1 for roles in readings.values())
        and all(map(_is_sound, inputs.features))
    )


def _is_sound(feature: Feature) -> bool:
    if isinstance(feature, DateFeature | CalendarFeature) and feature.order not in (
        None,
        DAY_FIRST,
        MONTH_FIRST,
    ):
        return False
    match feature:
        case NumberFeature() | DateFeature():
            low, high = feature.low, feature.high
            has_range = low is high if low is None or high is None else low <= high
            return (
                has_range
                and feature.deviation > 0
                and _in_reach(feature.mean, feature.deviation, low or 0, high or 0)
            )
        case BendFeature(knots=knots):
            return (
                len(knots) > 1 and all(a < b for a, b in pairwise(knots)) and _in_reach(feature.mean, *knots)
            )
        case CategoryFeature():
            return feature.width > 0 and _are_distinct((*feature.keys, *feature.rare))
        case CalendarFeature():
            return feature.part in CALENDAR
        case ProductFeature(factors=factors):
            has_flags = any(isinstance(factor, NumberFeature) and factor.flags_empty for factor in factors)
            is_sized = 1 < len(factors) <= MOST_FACTORS and feature.scale > 0
            return is_sized and not has_flags and all(map(_is_sound, factors))
        case FunctionFeature():
            return all(map(_is_sound, (feature.result, *feature.numbers)))
        case ConditionFeature(subject=CategoryFeature() as subject):
            is_known = feature.key in (*subject.keys, *subject.rare)
            return is_known and feature.above is None and _is_sound(subject)
        case ConditionFeature():
            return not feature.key and _in_reach(feature.above or 0) and _is_sound(feature.subject)
        case TextFeature():
            return _is_sound_text(feature)


def _is_sound_text(feature: TextFeature) -> bool:
    """Compiled code walks the vocabulary with no check of bounds, and stops at line feeds."""
    lines, idf = feature.vocabulary, feature.idf
    if not (lines.dtype == np.uint8 and lines.ndim == idf.ndim == 1):
        return False
    data, ends = lines.tobytes(), lines == ord("\n")
    data.decode()
    return (
        np.count_nonzero(ends) == len(idf)
        and data[-1:] in (b"", b"\n")
        # No term, and no word of a term, is empty.
        and not ((gaps := np.append(True, ends | (lines == _SPACE)))[1:] & gaps[:-1]).any()
        and bool(((idf > 1 / MAX_MAGNITUDE) & (idf < MAX_MAGNITUDE)).all())
        and 1 <= feature.shortest <= feature.longest <= _MOST_WORDS_A_TERM
    )


def _is_sound_typical(typical: Typical, planes: int, width: int) -> bool:
    positions = typical.positions
    return (
        positions.ndim == 1
        and typical.means.shape == positions.shape
        and bool(((positions >= 0) & (positions < width)).all())
        and typical.spreads.shape == (planes, len(typical.sources))
        and (typical.deviations is None or typical.deviations.shape == (width,))
    )


def _is_sound_summary(summary: Any) -> bool:
    """`evaluate` shows these two figures of training."""
    return isinstance(summary, dict) and all(
        conforms(summary.get(key, 0.0), kind)
        for key, kind in (("training_error", float), ("training_r2", float | None))
    )


def _in_reach(*numbers: float) -> bool:
    return max(map(abs, numbers)) <= 2 * MAX_MAGNITUDE


def _are_distinct(names: tuple[str, ...]) -> bool:
    return len(set(names)) == len(names)
