"""A model's parts as JSON. Each is a dataclass, written as its kind and its fields.

The format grows by new kinds, and by new fields with defaults. A field at its default is not written,
so an older release opens every model that it can apply rightly, and refuses the rest by name.
Kinds and field names are thus part of the format: never rename one, or change a default.
"""

from dataclasses import Field, fields
from typing import Any

import numpy as np

from separatrix.core.calibration import Calibration
from separatrix.core.linear import LinearModel
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import CalendarFeature, DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.features.text import TextFeature
from separatrix.model.archive import Arrays
from separatrix.model.classes import Classes
from separatrix.model.explain.typical import Typical
from separatrix.model.field_types import conforms
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.links import Logit, NormalisedSigmoids
from separatrix.model.media_inputs import MEDIA_KINDS
from separatrix.model.quantity import Quantity
from separatrix.model.table_inputs import TableInputs

KINDS: dict[str, Any] = {
    "table": TableInputs,
    "libsvm": LibsvmInputs,
    "number": NumberFeature,
    "category": CategoryFeature,
    "bend": BendFeature,
    "date": DateFeature,
    "calendar": CalendarFeature,
    "product": ProductFeature,
    "function": FunctionFeature,
    "text": TextFeature,
    "condition": ConditionFeature,
    "classes": Classes,
    "quantity": Quantity,
    "linear": LinearModel,
    "logit": Logit,
    "sigmoids": NormalisedSigmoids,
    "calibration": Calibration,
    "typical": Typical,
    **MEDIA_KINDS,
}
_KIND_OF = {part: kind for kind, part in KINDS.items()}


class UnknownPartError(Exception):
    """A kind or a field that this release does not know."""


def to_json(value: Any, arrays: Arrays) -> Any:
    """Describe a value, and put the arrays that it holds in `arrays`."""
    if isinstance(value, np.ndarray):
        name = f"array-{len(arrays)}.npy"
        arrays[name] = value
        return {"kind": "array", "file": name}
    if isinstance(value, tuple):
        return [to_json(item, arrays) for item in value]
    if type(value) not in _KIND_OF:
        return value
    return {"kind": _KIND_OF[type(value)], **describe_fields(value, arrays)}


def describe_fields(part: Any, arrays: Arrays) -> dict[str, Any]:
    """Return what `build` takes."""
    described = {}
    for field in _saved_fields(part):
        item = getattr(part, field.name)
        if isinstance(item, np.ndarray) or item != field.default:
            described[field.name] = to_json(item, arrays)
    return described


def from_json(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return tuple(from_json(item, arrays) for item in value)
    if not isinstance(value, dict):
        return value
    kind = value["kind"]
    if kind == "array":
        return arrays[value["file"]]
    if kind not in KINDS:
        raise UnknownPartError(f'a part of kind "{kind}"')
    return build(KINDS[kind], {name: item for name, item in value.items() if name != "kind"}, arrays)


def build(part: Any, described: dict[str, Any], arrays: Arrays) -> Any:
    """Make a dataclass from the descriptions of its fields, each of which must be of its declared type."""
    types = {field.name: field.type for field in _saved_fields(part)}
    if unknown := described.keys() - types.keys():
        raise UnknownPartError(f'a field "{min(unknown)}"')
    values = {name: from_json(item, arrays) for name, item in described.items()}
    if not all(conforms(value, types[name]) for name, value in values.items()):
        raise TypeError(f"A field of {part.__name__} is not of its type.")
    return part(**values)


def _saved_fields(part: Any) -> list[Field[Any]]:
    return [field for field in fields(part) if field.metadata.get("saved", True)]
