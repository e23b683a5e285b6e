"""The geometry of one plane."""

import math
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel, Ties, decide
from separatrix.core.types import Data, Floats


@dataclass(frozen=True, init=False, eq=False)
class Hyperplane:
    """The points where weights·x + bias = 0. A point on it is negative, unless `ties` is "positive".

    Methods take one point and return a number, or take rows, dense or sparse, and return an array.

    >>> plane = Hyperplane([-1, 1.5], 3)
    >>> plane.score([3, 2]), plane.predict([4, -1])
    (3.0, -1)
    >>> plane.folded()
    Hyperplane([-1.0, 1.5, 3.0], 0.0, ties='negative')
    """

    weights: Floats
    bias: float
    ties: Ties

    def __init__(self, weights: ArrayLike, bias: float = 0.0, ties: Ties = "negative") -> None:
        vector = np.array(weights, np.float64)
        if vector.ndim != 1 or not vector.size:
            raise InputError(f"weights must be a flat list of numbers, but have shape {vector.shape}.")
        if not (np.isfinite(vector).all() and math.isfinite(bias)):
            raise InputError("The weights and the bias must be finite.")
        if ties not in get_args(Ties):
            raise InputError(f'ties must be "negative" or "positive", not {ties!r}.')
        vector.flags.writeable = False
        vars(self).update(weights=vector, bias=float(bias), ties=ties)

    def score(self, X: Data) -> Any:
        """Return weights·x + bias."""
        return self._each(X, lambda scores: scores)

    def predict(self, X: Data) -> Any:
        """Return +1 on the side that the normal points to, and -1 on the other."""
        return self._each(X, lambda scores: 2 * decide(scores, self.ties) - 1)

    def distance(self, X: Data) -> Any:
        """Return the distance from the plane, negative on the negative side."""
        return self.score(X) / self._length()

    def margins(self, X: Data, y: ArrayLike) -> Any:
        """Return each distance, negative on the wrong side. Labels are ±1, 0 and 1, or Boolean."""
        distances, labels = self.distance(X), np.asarray(y)
        if labels.shape != np.shape(distances):
            raise InputError(
                f"There are {np.size(distances)} points, but the labels have shape {labels.shape}."
            )
        if not (np.isin(labels, (-1, 1)).all() or np.isin(labels, (0, 1)).all()):
            raise InputError("Labels must be -1 and +1, 0 and 1, or Boolean. Pass y == positive_label.")
        return distances * np.where(labels == 1, 1, -1)

    def margin(self, X: Data, y: ArrayLike) -> float:
        """Return the smallest of `margins`, which is positive when the plane separates the points."""
        return float(np.min(self.margins(X, y)))

    @property
    def normal(self) -> Floats:
        """The unit vector at right angles to the plane, pointing to the positive side."""
        return self.weights / self._length()

    def flipped(self) -> "Hyperplane":
        """Return the same plane with its sides swapped. The tie rule stays."""
        return Hyperplane(0 - self.weights, 0 - self.bias, self.ties)

    def folded(self) -> "Hyperplane":
        """Return the plane through the origin that gives the same scores once each point ends in a 1."""
        return Hyperplane(np.append(self.weights, self.bias), 0, self.ties)

    def unfolded(self) -> "Hyperplane":
        """Undo `folded`: the last weight joins the bias."""
        return Hyperplane(self.weights[:-1], self.bias + self.weights[-1], self.ties)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hyperplane) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        weights = np.array2string(self.weights, separator=", ", formatter={"float": lambda w: str(float(w))})
        return f"Hyperplane({weights}, {self.bias}, ties={self.ties!r})"

    def _key(self) -> tuple[Any, ...]:
        return (*self.weights.tolist(), self.bias, self.ties)

    def _length(self) -> float:
        length = float(np.hypot.reduce(self.weights, initial=0))
        if not length:
            raise InputError("Every weight is zero, so there is no plane to measure from.")
        return length

    def _each(self, X: Data, finish: Any) -> Any:
        X = X if hasattr(X, "tocsr") else np.asarray(X, np.float64)
        if X.ndim not in (1, 2) or X.shape[-1] != len(self.weights):
            raise InputError(f"A point needs {len(self.weights)} coordinates, but X has shape {X.shape}.")
        model = LinearModel(self.weights[None], np.array([self.bias]))
        results = finish(model.checked_scores(X.reshape(1, -1) if X.ndim == 1 else X))
        return results[0].item() if X.ndim == 1 else results
