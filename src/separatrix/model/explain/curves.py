"""The effect of a column of numbers or dates, per unit of the column and not per standard deviation."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.features.bends import BendFeature
from separatrix.features.dates import CALENDAR, DAY, CalendarFeature, DateFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.model.explain.weights import Point, Term
from separatrix.model.table_encoding import Feature

_YEAR = 365.25 * DAY
_POINTS_OF_A_POWER = 33
# Ranges are merged while the line stays this near, as a share of its height.
_NEAR_ENOUGH = 0.03
_EMPTY = "if empty, against the average row"


class Weighted(NamedTuple):
    feature: Feature
    weights: Floats
    means: Floats  # Those of the typical row.

    def contributions(self, values: Floats) -> Floats:
        feature: Any = self.feature
        block = feature.encode(
            [values] * len(feature.factors) if isinstance(feature, ProductFeature) else values
        )
        return np.asarray(block @ self.weights - self.means @ self.weights)


def number_terms(
    number: NumberFeature, parts: Sequence[Weighted], most: int
) -> tuple[list[Term], tuple[Point, ...]]:
    """`parts` are the number's own feature, then any bends and powers."""
    values = _ends(number)
    for feature, *_ in parts[1:]:
        evenly = np.linspace(values[0], values[-1], _POINTS_OF_A_POWER)
        values = np.union1d(values, feature.knots if isinstance(feature, BendFeature) else evenly)
    effects, per = _sum(parts, values), f"per {number.unit or 'unit'}"
    if len(parts) == 1 or len(values) == 1:
        terms = [Term(per, float(parts[0].weights[0]) / number.deviation)]
    else:
        terms = [
            Term(
                f"{per} from {values[i]:.6g} to {values[j]:.6g}",
                float((effects[j] - effects[i]) / (values[j] - values[i])),
            )
            for i, j in pairwise(_corners(values, effects, most))
        ]
    return terms + _if_empty(number, parts), _points(values, effects)


def date_terms(
    date: DateFeature, parts: Sequence[Weighted], spread: float, most: int
) -> tuple[list[Term], tuple[Point, ...], int]:
    """`parts` are the trend, then any cycles. Also return how many terms are left out."""
    ends = _ends(date)
    period, seconds = ("year", _YEAR) if np.ptp(ends) >= _YEAR else ("day", DAY)
    terms, omitted = [Term(f"per {period}", float(parts[0].weights[0]) / date.deviation * seconds)], 0
    for feature, weights, means in parts[1:]:
        if isinstance(feature, CalendarFeature):
            met = np.flatnonzero(means)
            effects = weights - means @ weights / (means.sum() or 1)
            shown = np.sort(met[np.argsort(-np.abs(effects[met]), kind="stable")[: 2 * most]])
            if np.abs(effects[met]).max(initial=0) < spread / (2 * most):  # The whole cycle is slight.
                shown = shown[:0]
            names, against = CALENDAR[feature.part], f"against the average {feature.part}"
            terms += [Term(f"{names[i]}, {against}", float(effects[i])) for i in shown]
            omitted += len(met) - len(shown)
    return terms + _if_empty(date, parts), _points(ends, parts[0].contributions(ends)), omitted


def _ends(feature: NumberFeature | DateFeature) -> Floats:
    if feature.low is None or feature.high is None:
        return np.unique(feature.mean + np.array([-2, 2]) * feature.deviation)
    return np.unique(np.array([feature.low, feature.high], np.float64))


def _sum(parts: Sequence[Weighted], values: Floats) -> Floats:
    return np.asarray(np.sum([part.contributions(values) for part in parts], axis=0))


def _if_empty(feature: NumberFeature | DateFeature, parts: Sequence[Weighted]) -> list[Term]:
    return [Term(_EMPTY, float(_sum(parts, np.array([np.nan]))[0]))] if feature.flags_empty else []


def _points(values: Floats, effects: Floats) -> tuple[Point, ...]:
    return tuple(map(Point, values.tolist(), effects.tolist()))


def _corners(values: Floats, effects: Floats, most_ranges: int) -> list[int]:
    """Keep the ends, and then the point that is farthest from the line so far, until none is far.

    >>> _corners(np.arange(5.0), np.array([0.0, 1, 2, 1, 0]), 8)
    [0, 2, 4]
    """
    kept = [0, len(values) - 1]
    while len(kept) <= most_ranges:
        gaps = np.abs(effects - np.interp(values, values[kept], effects[kept]))
        if not gaps.max() > _NEAR_ENOUGH * np.ptp(effects):
            break
        kept = sorted([*kept, int(gaps.argmax())])
    return kept
