"""Whether a linear classifier can get every row right, with a proof either way."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.hyperplane import Hyperplane
from separatrix.core.threads import serial_blas
from separatrix.core.types import Bools, Data, Ints
from separatrix.discrete.integer_systems import Tick
from separatrix.discrete.labelled_points import checked_labels, checked_points
from separatrix.discrete.plain_planes import in_floats, plainest
from separatrix.discrete.proof_search import UndecidedError, prove
from separatrix.discrete.proofs import Plane, Witness

TIME_LIMIT = 60.0
_MOST_JOINT_ENTRIES = 50_000_000


class Rivalry(NamedTuple):
    """A row's own class should outscore `rival`. No scores satisfy all of these: so weighted, they cancel."""

    row: int
    rival: Any
    weight: Fraction


@dataclass(frozen=True, eq=False)
class Separability:
    """An answer and its proof. The positive side of a plane or a witness is the later of its two classes."""

    separable: bool
    classes: tuple[Any, ...]
    hyperplane: Hyperplane | None = None
    witness: Witness | None = None
    # With more than two classes: each pair's answer, and the proof for all at once if no pair has a witness.
    pairs: Mapping[tuple[Any, Any], "Separability"] = field(default_factory=dict, repr=False)
    hyperplanes: tuple[Hyperplane, ...] = field(default=(), repr=False)
    rivalries: tuple[Rivalry, ...] = field(default=(), repr=False)
    _planes: tuple[Plane, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.separable

    @cached_property
    def exact_planes(self) -> tuple[tuple[Fraction, ...], ...]:
        """The planes that were proved: the weights, then the bias."""
        return tuple(tuple(map(Fraction, plane.tolist())) for plane in self._planes)

    @property
    def is_rounded(self) -> bool:
        """Whether the gap is too narrow for floats, so that only `exact_planes` are the proof."""
        return any(plane.dtype == object for plane in self._planes)


def separability(X: Data, y: Any, *, time_limit: float = TIME_LIMIT) -> Separability:
    """Prove that a linear classifier can get every row right, or that none can. It never guesses.

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> separability(X, [0, 0, 0, 1]).hyperplane
    Hyperplane([1.0, 1.0], -1.5, ties='negative')
    >>> separability(X, [0, 1, 1, 0]).witness
    Witness(point=array([0.5, 0.5]), positive_rows=(1, 2), negative_rows=(0, 3))
    """
    tick, X = _clock(time_limit), checked_points(X)
    labels, classes = checked_labels(y, X.shape[0])
    with serial_blas():
        if len(labels) > 2:
            return _several(X, classes, labels, tick)
        progress.report("Looking for a proof")
        is_negative = len(labels) == 1 and labels[0] in (0, -1)
        return _two(X, classes == len(labels) - 1 + is_negative, labels, tick)


def _clock(seconds: float) -> Tick:
    if not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"The time limit must be a positive number of seconds, not {seconds!r}.")
    deadline = time.monotonic() + seconds

    def tick() -> None:
        if time.monotonic() > deadline:
            raise UndecidedError(
                f"Separability is undecided: nothing was proved in {seconds:g} s. Raise the time limit."
            )

    return tick


def _two(X: Data, sides: Bools, labels: tuple[Any, ...], tick: Tick) -> Separability:
    proof = prove(X, sides, tick)
    if isinstance(proof, Witness):
        return Separability(False, labels, witness=proof)
    plane = plainest(X, sides, proof, tick)
    floats = in_floats(X, sides, plane, tick) if plane.dtype == object else plane
    return Separability(True, labels, Hyperplane(floats[:-1], floats[-1]), _planes=(plane,))


def _several(X: Data, classes: Ints, labels: tuple[Any, ...], tick: Tick) -> Separability:
    pairs = {}
    for low, high in combinations(range(len(labels)), 2):
        progress.report(f"Looking for a proof for classes {low + 1} and {high + 1} of {len(labels)}")
        rows, names = np.flatnonzero((classes == low) | (classes == high)), (labels[low], labels[high])
        pairs[names] = answer = _two(X[rows], classes[rows] == high, names, tick)
        if found := answer.witness:
            up, down = (
                tuple(rows[list(side)].tolist()) for side in (found.positive_rows, found.negative_rows)
            )
            pairs[names] = replace(answer, witness=replace(found, positive_rows=up, negative_rows=down))
    for answer in pairs.values():
        if not answer.separable:
            return Separability(False, labels, witness=answer.witness, pairs=pairs)
    return replace(_all_at_once(X, classes, labels, tick), pairs=pairs)


def _all_at_once(X: Data, classes: Ints, labels: tuple[Any, ...], tick: Tick) -> Separability:
    """Kesler's construction: a point for each row and rival class, all to be split from the origin."""
    progress.report("Looking for a proof for all classes at once")
    folded = sparse.hstack([sparse.csr_array(X), np.ones((len(classes), 1))], format="csr")
    if 2 * folded.nnz * len(labels) > _MOST_JOINT_ENTRIES:
        raise UndecidedError(
            "Separability is undecided: a plane splits each pair of classes, but there are too many cells "
            "and classes to try all at once. Try fewer."
        )
    rows, rivals = np.nonzero(classes[:, None] != np.arange(len(labels)))
    signs = [(classes[rows] == k).astype(float) - (rivals == k) for k in range(len(labels))]
    points = sparse.hstack([sparse.diags_array(sign) @ folded[rows] for sign in signs], format="csr")
    points.resize(len(rows) + 1, points.shape[1])
    proof = prove(points, np.arange(len(rows) + 1) < len(rows), tick)
    if isinstance(proof, Witness):
        found = zip(proof.positive_rows, proof.positive_weights, strict=True)
        return Separability(
            False, labels, rivalries=tuple(Rivalry(int(rows[i]), labels[rivals[i]], w) for i, w in found)
        )
    planes = tuple(proof[:-1].reshape(len(labels), -1))
    return Separability(
        True, labels, hyperplanes=tuple(Hyperplane(p[:-1], p[-1]) for p in planes), _planes=planes
    )
