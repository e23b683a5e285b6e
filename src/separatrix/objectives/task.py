"""A classification task, and the objectives that it breaks into."""

from dataclasses import dataclass

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.objectives.losses import Hinge, Logistic, Softmax, SquaredHinge
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty


@dataclass(frozen=True)
class Task:
    """Rows in classes numbered from 0. Beyond two, logistic is softmax and the others are one-vs-rest."""

    matrix: Matrix
    classes: Ints
    n_classes: int
    weights: Floats
    loss: type[Logistic | SquaredHinge | Hinge]
    penalty: Penalty

    @property
    def n_problems(self) -> int:
        return 1 if self.n_classes == 2 or self.loss is Logistic else self.n_classes

    def objective(self, problem: int | slice) -> Objective:
        """Return one of the separate problems, or several one-vs-rest problems side by side."""
        if self.n_classes > 2 and self.loss is Logistic:
            return Objective(self.matrix, Softmax(self.classes, self.n_classes), self.weights, self.penalty)
        positive = np.arange(self.n_classes, dtype=self.classes.dtype)[1 if self.n_classes == 2 else problem]
        signs = np.equal.outer(self.classes, positive).view(np.int8) * 2 - 1
        return Objective(self.matrix, self.loss(signs), self.weights, self.penalty)
