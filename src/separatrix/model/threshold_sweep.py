"""The answers of a classifier of two classes, counted at many thresholds."""

from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.model.classes import Classes
from separatrix.model.scored_rows import ScoredRows

_STOPS_PER_CLASS = 100


class Stop(NamedTuple):
    """The counts if the answer is positive where that class's score is above `threshold`."""

    threshold: float
    found: int
    missed: int
    false_alarms: int
    cleared: int
    # Rows whose label is neither class are wrong either way.
    unknown: int
    unknown_flagged: int


def sweep(output: Classes, rows: ScoredRows) -> list[Stop]:
    """Count every row at each of some hundred thresholds, in rising order. One is the output's own."""
    scores, own, positive = _aligned_scores(output, rows), output.threshold or 0.0, output.positive_index
    groups = [
        np.sort(scores[kept]) for kept in (rows.truth == positive, rows.truth == 1 - positive, rows.truth < 0)
    ]
    thresholds = np.unique([own, *_round_thresholds(scores, groups[:2])])
    above = np.array(
        [len(group) - np.searchsorted(group, thresholds, "right") for group in groups]
    ).T.tolist()
    positives, negatives, unknown = map(len, groups)
    stops: dict[tuple[int, int, int], Stop] = {}
    for threshold, (found, alarms, flagged) in zip(thresholds.tolist(), above, strict=True):
        if (found, alarms, flagged) not in stops or threshold == own:
            stops[found, alarms, flagged] = Stop(
                threshold, found, positives - found, alarms, negatives - alarms, unknown, flagged
            )
    return list(stops.values())


def _aligned_scores(output: Classes, rows: ScoredRows) -> Floats:
    """The positive class's scores, each fold's moved so that its threshold falls on the output's."""
    assert rows.scores is not None
    scores, own = rows.scores if output.positive_index else -rows.scores, output.threshold or 0.0
    if rows.thresholds is not None:
        scores = scores - rows.thresholds + own
    # A tie, or rounding in that move, must leave a row on the side of the answer that it was given.
    was_positive = rows.answers == output.positive_index
    return np.where(was_positive, np.maximum(scores, np.nextafter(own, np.inf)), np.minimum(scores, own))


def _round_thresholds(scores: Floats, classes: list[Floats]) -> list[float]:
    """Spread them over each class's rows, so that a rare class gets its share. Each prints exactly."""
    values = np.unique(scores[np.isfinite(scores)])
    if not len(values):
        return []
    reach = 1 + np.abs(values).max() / 100
    gaps = np.concatenate([values[:1] - reach, (values[:-1] + values[1:]) / 2, values[-1:] + reach])
    shares = np.linspace(0, 1, _STOPS_PER_CLASS + 1)
    marks = np.concatenate(
        [each[(shares * (len(each) - 1)).round().astype(int)] for each in classes if len(each)]
    )
    chosen = gaps[[0, -1, *np.searchsorted(values, marks)]]
    return [float(f"{gap:.4g}") for gap in chosen]
