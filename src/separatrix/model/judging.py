"""Judging any number of rows in bounded memory: counts and sums from all of them, and ranks from a sample."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from separatrix.core.types import Floats, Labels
from separatrix.io.notes import note
from separatrix.model.classes import Classes
from separatrix.model.confusion import Confusion
from separatrix.model.evaluation import Evaluation
from separatrix.model.links import Link
from separatrix.model.quantity import Quantity
from separatrix.model.ranking import log_loss
from separatrix.model.scored_rows import ScoredRows
from separatrix.model.spread import Spread
from separatrix.model.squared_error import SquaredError

MOST_SCORES = 1_000_000


class Judge:
    """Give it each batch with `add`. While the scores are few it keeps all, and estimates nothing."""

    def __init__(self, output: Classes | Quantity, link: Link | None) -> None:
        self._output, self._link = output, link
        self._room = max(MOST_SCORES // output.planes, 1)
        self._random = np.random.default_rng(0)
        self._rows = 0
        self._kept: list[tuple[Labels, Floats, Floats]] = []  # The truth, the scores, and a random draw.
        self._cells: Counter[tuple[int, int]] = Counter()
        # The last counts the labels that the model does not know.
        self._class_rows = np.zeros(len(output.labels) + 1 if isinstance(output, Classes) else 0)
        self._log_loss = 0.0
        self._truth = self._misses = Spread()

    def add(self, truth: Labels, scores: Floats) -> None:
        self._rows += len(truth)
        if isinstance(self._output, Classes):
            self._count(self._output, truth, scores)
        else:
            self._truth = self._truth.merged(Spread.of(truth))
            self._misses = self._misses.merged(Spread.of(np.abs(scores - truth)))
        self._kept.append((truth, scores, self._random.random(len(truth))))
        if sum(len(truth) for truth, *_ in self._kept) > 2.5 * self._room:
            self._kept = [self._sample()]

    def rows(self) -> ScoredRows:
        """Return all rows, or if they are too many an even sample."""
        truth, scores, draws = self._sample()
        even = draws * self._rows < self._room
        return ScoredRows(truth[even], self._output.decide(scores[even]), scores[even], self._link)

    def result(self) -> Evaluation | SquaredError:
        output, (truth, scores, _) = self._output, self._sample()
        if self._rows <= self._room:
            return output.judge(truth, output.decide(scores), scores, link=self._link)
        estimated = "The AUC" if isinstance(output, Classes) else "The width of the intervals"
        note(
            f"{estimated} and any report rest on a random sample of about {self._room:,} rows. "
            f"The other figures count all {self._rows:,}."
        )
        if isinstance(output, Classes):
            return self._of_classes(output, truth, scores)
        return self._of_quantity(SquaredError.of(truth, scores))

    def _count(self, output: Classes, truth: Labels, scores: Floats) -> None:
        cells = Confusion.of(truth, output.decide(scores), len(output.labels))
        pairs = zip(cells.truth.tolist(), cells.answer.tolist(), strict=True)
        self._cells.update(dict(zip(pairs, cells.rows.tolist(), strict=True)))
        np.add.at(self._class_rows, cells.truth, cells.rows)
        if self._link and (known := truth >= 0).any():
            self._log_loss += int(known.sum()) * (
                log_loss(truth[known], self._link(scores[known]), None) or 0.0
            )

    def _chances(self, truth: Labels) -> Floats:
        """A rare class keeps more than its share. Chances only fall, so no row that was let go is missed."""
        chances = np.full(len(truth), self._room / max(self._rows, 1))
        if len(self._class_rows):
            chances = np.maximum(chances, self._room / len(self._class_rows) / self._class_rows[truth])
        return np.asarray(np.minimum(chances, 1))

    def _sample(self) -> tuple[Labels, Floats, Floats]:
        truth, scores, draws = map(np.concatenate, zip(*self._kept, strict=True))
        kept = draws < self._chances(truth)
        return truth[kept], scores[kept], draws[kept]

    def _of_classes(self, output: Classes, truth: Labels, scores: Floats) -> Evaluation:
        cells = sorted(self._cells)
        classes, answers = np.array(cells).T
        counts = np.array([self._cells[cell] for cell in cells], np.float64)
        counted = output.judge(classes, answers, link=self._link, weights=counts)
        weights = 1 / self._chances(truth)
        ranked = output.judge(
            truth, output.decide(scores), scores, link=self._link, weights=weights
        ).per_class
        per_class = {label: each._replace(auc=ranked[label].auc) for label, each in counted.per_class.items()}
        loss = self._log_loss / float(self._class_rows[:-1].sum()) if self._link else None
        return replace(counted, per_class=per_class, log_loss=loss)

    def _of_quantity(self, sample: SquaredError) -> SquaredError:
        """On a log scale, an interval narrows with the root of the number of rows."""
        error, baseline = self._misses.root_mean_square, self._truth.deviation
        narrowing = math.sqrt(sample.rows / self._rows)
        low, high = (
            error * (end / sample.error if sample.error else 1) ** narrowing for end in sample.interval
        )
        r2 = r2_interval = None
        if baseline > 0:
            unexplained, reach = min(error / baseline, 1e100) ** 2, 1.0
            if sample.r2 is not None and sample.r2_interval and sample.r2 < 1:
                reach = ((1 - sample.r2_interval[0]) / (1 - sample.r2)) ** narrowing
            r2, r2_interval = 1 - unexplained, (1 - unexplained * reach, 1 - unexplained / reach)
        mean, mae = self._truth.mean, self._misses.mean
        return SquaredError(self._rows, error, (low, high), baseline, mean, r2, r2_interval, mae)
