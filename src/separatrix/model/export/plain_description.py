"""A model's parts as their plain namesakes, which score one row with the standard library alone."""

from dataclasses import fields
from itertools import accumulate
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from separatrix.core.calibration import Calibration
from separatrix.core.errors import InputError
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import CalendarFeature, DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.features.text import TextFeature
from separatrix.io.notes import quoted
from separatrix.model.export.plain_features import (
    Bend,
    Calendar,
    Category,
    Condition,
    Feature,
    FreeText,
    NumberValue,
    Product,
    TfIdf,
    Trend,
    Words,
)
from separatrix.model.export.plain_model import Amount, Choice, Columns, Indices, Inputs, Output, PlainModel
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.links import NormalisedSigmoids
from separatrix.model.quantity import Quantity
from separatrix.model.table_encoding import columns_of, usual_range
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.model.model import Model

_NAMESAKES: dict[type, Any] = {
    NumberFeature: NumberValue,
    BendFeature: Bend,
    CategoryFeature: Category,
    DateFeature: Trend,
    CalendarFeature: Calendar,
    ProductFeature: Product,
    TextFeature: TfIdf,
    ConditionFeature: Condition,
}
# Searching for one character's terms takes as long as putting about this many in a dict.
_TERMS_PER_CHARACTER = 50


class NotExportableError(InputError):
    """A model with a part that the standard library cannot apply exactly."""


def plain_model(model: "Model", *, standalone: bool) -> PlainModel:
    """Describe a model. Its weights, and unless `standalone` its vocabularies, are used where they lie."""
    planes: list[Any] = [plane.data for plane in model.linear.weights.astype(float, copy=False)]
    mark = model.inputs.decimal if isinstance(model.inputs, TableInputs) else None
    return PlainModel(_inputs(model, standalone), _output(model), model.linear.bias.tolist(), planes, mark)


def _inputs(model: "Model", standalone: bool) -> Inputs:
    inputs = model.inputs
    if isinstance(inputs, LibsvmInputs):
        return Indices(inputs.width, inputs.index_base)
    if not isinstance(inputs, TableInputs):
        raise NotExportableError(
            "A model of images or sound cannot be exported to Python, as the standard library cannot read "
            "them. Use `separatrix predict`."
        )
    starts = accumulate((feature.width for feature in inputs.features), initial=0)
    features = tuple(_feature(*placed, standalone) for placed in zip(inputs.features, starts, strict=False))
    needed = dict.fromkeys(column for feature in inputs.features for column in columns_of(feature))
    return Columns(inputs.columns, inputs.has_header, model.output.column, tuple(needed), features)


def _feature(feature: Any, start: int, standalone: bool) -> Feature:
    if isinstance(feature, FunctionFeature):
        raise NotExportableError(
            f"The feature {quoted(feature.column)} is your own function, whose code the model does not hold, "
            f"so it cannot be exported. Add its results to the table as a column, and train again."
        )
    if isinstance(feature, TextFeature):
        return FreeText(start, feature.column, _tf_idf(feature) if standalone else _WarmingWords(feature))
    given: dict[str, Any] = {"start": start}
    if isinstance(feature, NumberFeature | DateFeature):
        given["usual"] = usual_range(feature)
    if isinstance(feature, ProductFeature):
        given["factors"] = tuple(_feature(factor, 0, standalone) for factor in feature.factors)
        given["widths"] = tuple(factor.width for factor in feature.factors)
    if isinstance(feature, ConditionFeature):
        given["subject"] = _feature(feature.subject, 0, standalone)
    return cast(Feature, _namesake(feature, given, without=("low", "high", "spelling")))


def _tf_idf(feature: TextFeature) -> Words:
    given = {"vocabulary": tuple(feature.terms()), "idf": feature.idf.data}
    return cast(Words, _namesake(feature, given, without=("column",)))


def _namesake(feature: Any, given: dict[str, Any], without: tuple[str, ...]) -> Any:
    own = ((field, getattr(feature, field.name)) for field in fields(feature) if field.name not in without)
    given = {f.name: value for f, value in own if isinstance(value, np.ndarray) or value != f.default} | given
    namesake = _NAMESAKES.get(type(feature))
    # A field that the namesake lacks would be ignored, and the export would be wrong.
    if namesake is None or not given.keys() <= {field.name for field in fields(namesake)}:
        raise NotExportableError(f"The features of column {quoted(feature.column)} cannot be exported.")
    return namesake(**given)


class _WarmingWords:
    """Searches the saved vocabulary, until enough text has come to repay putting it all in a dict."""

    def __init__(self, feature: TextFeature) -> None:
        self._feature, self._characters = feature, 0
        self._words: Words = feature

    def values(self, text: str) -> dict[int, float]:
        self._characters += len(text)
        if self._words is self._feature and self._characters * _TERMS_PER_CHARACTER > self._feature.width:
            self._words = _tf_idf(self._feature)
        return self._words.values(text)


def _output(model: "Model") -> Output:
    output, link = model.output, model.link
    if isinstance(output, Quantity):
        return Amount()
    choice = Choice(output.labels, tuple(output.values().tolist()))
    if output.threshold is not None:
        choice.positive, choice.threshold = output.positive_index, output.threshold
    if link is not None:
        line = link if isinstance(link, Calibration) else Calibration(1.0, np.zeros(output.planes))
        choice.slope, choice.offsets = float(line.slope), tuple(line.offsets.tolist())
        choice.against_the_rest = isinstance(link, NormalisedSigmoids)
    return choice
