"""What a fit is asked for, and the objectives that it breaks into."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.objectives.crammer_singer import CrammerSinger
from separatrix.objectives.losses import Hinge, Logistic, Softmax, SquaredHinge
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.residual_losses import SquaredTube, Tube

ClassLoss = type[Logistic | SquaredHinge | Hinge | CrammerSinger]


@dataclass(frozen=True)
class Task:
    """Rows in classes numbered from 0. Beyond two, logistic is softmax and the hinges are one-vs-rest."""

    matrix: Matrix
    classes: Ints
    n_classes: int
    weights: Floats
    loss: ClassLoss
    penalty: Penalty

    @property
    def n_problems(self) -> int:
        return 1 if self.n_classes == 2 or self.loss in (Logistic, CrammerSinger) else self.n_classes

    def objective(self, problem: int | slice) -> Objective:
        """Return one of the separate problems, or several one-vs-rest problems side by side."""
        if self.n_classes > 2 and self.n_problems == 1:
            coupled = Softmax if self.loss is Logistic else CrammerSinger
            return Objective(self.matrix, coupled(self.classes, self.n_classes), self.weights, self.penalty)
        positive = np.arange(self.n_classes, dtype=self.classes.dtype)[1 if self.n_classes == 2 else problem]
        signs = np.equal.outer(self.classes, positive).view(np.int8) * 2 - 1
        if issubclass(self.loss, CrammerSinger):
            # Its two planes are ± half of their difference, and so have half of that plane's penalty.
            halved = replace(self.penalty, strength=self.penalty.strength / 2)
            return Objective(self.matrix, Hinge(signs), self.weights, halved)
        return Objective(self.matrix, self.loss(signs), self.weights, self.penalty)


@dataclass(frozen=True)
class TubeTask:
    """A regression in which residuals within ±epsilon cost nothing."""

    matrix: Matrix
    targets: Floats
    epsilon: float
    weights: Floats
    loss: type[Tube | SquaredTube]
    penalty: Penalty
    n_problems: ClassVar[int] = 1

    def objective(self, problem: int | slice = 0) -> Objective:
        return Objective(self.matrix, self.loss(self.targets, self.epsilon), self.weights, self.penalty)


AnyTask = Task | TubeTask
