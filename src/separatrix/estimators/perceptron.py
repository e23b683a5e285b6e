"""The perceptron."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if

from separatrix.core.compile import read_only
from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats
from separatrix.estimators.calibration import CalibratesOnRequest
from separatrix.estimators.inputs import (
    Targets,
    check_model_size,
    checked_batch,
    checked_choice,
    checked_number,
    checked_rows,
    checked_targets,
)
from separatrix.matrix.base import Matrix
from separatrix.matrix.intake import as_matrix
from separatrix.solvers.perceptron import Schedule, Watch, make_passes
from separatrix.solvers.perceptron_margin import mistake_bound
from separatrix.solvers.perceptron_passes import Decay, Lesson
from separatrix.solvers.perceptron_variants import AveragedRun, PenalisedRun, PocketRun, Run, Update

_USUAL_PASSES = 1000
# Small data may take more passes by default: as many as read this many numbers, which is some seconds' work.
_NUMBERS_READ = 1e10
_NUMBERS_PER_CALL = 50_000


def _can_stream(estimator: "Perceptron") -> bool:
    for name in ("pocket", "early_stopping", "probability"):
        if getattr(estimator, name):
            raise AttributeError(f"{name}=True needs all rows at once, so there is no partial_fit.")
    return True


class Perceptron(CalibratesOnRequest):
    """Whenever y(w·x + b) ≤ `margin`, add `eta0` × y × (x, 1) to (w, b). Several classes are one-vs-rest.

    Parameters and fitted attributes are scikit-learn's, but for these:

    - A fit ends at the first pass with no mistake, which `converged_` reports. `tol` ends it sooner only
      if no separating plane can be found, and `max_iter=None` allows small data many passes.
    - `average` keeps the mean of all planes on the way, and `pocket` the one of fewest errors.
    - `n_mistakes_` counts the updates, and with `trace`, `trace_` lists them.
    - `probability` adds `predict_proba`, and `n_jobs` changes nothing.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    >>> model = Perceptron(shuffle=False).fit(X, y)
    >>> model.hyperplane_, model.n_mistakes_, round(model.mistake_bound(X, y))
    (Hyperplane([3.0, 2.0], -4.0, ties='negative'), 18, 51)
    """

    n_mistakes_: int
    t_: float
    trace_: list[Update]
    _last_planes: Floats

    def __init__(
        self,
        *,
        penalty: str | None = None,
        alpha: float = 0.0001,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int | None = None,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: Any = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        average: bool = False,
        pocket: bool = False,
        margin: float = 0.0,
        trace: bool = False,
        probability: bool = False,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.eta0 = eta0
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.average = average
        self.pocket = pocket
        self.margin = margin
        self.trace = trace
        self.probability = probability

    def fit(
        self, X: Data, y: Any, sample_weight: Any = None, *, coef_init: Any = None, intercept_init: Any = None
    ) -> Self:
        """Learn from the rows of X, from zero or from the given plane. A row's weight scales its step."""
        with self._fitting():
            matrix = as_matrix(checked_rows(self, X, fitting=True))
            targets = checked_targets(y, matrix.n_rows, sample_weight, self.class_weight)
            planes = self._origin(matrix, targets)
            if self.warm_start and hasattr(self, "coef_") and self._planes().shape == planes.shape:
                planes = self._planes()
            _fill(planes[:, :-1], "coef_init", coef_init)
            _fill(planes[:, -1], "intercept_init", intercept_init)
            schedule = self._schedule(matrix, targets)
            if schedule.held_out is not None:
                targets = targets._replace(weights=targets.weights - schedule.held_out)
            self._forget()
            unfinished = self._learn(matrix, targets, sample_weight, planes, schedule)
            if unfinished and schedule.tol is not None:
                self._warn(unfinished)
            self._calibrate(X, y, sample_weight)
        return self

    @available_if(_can_stream)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Data, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over more rows. The first call must list all `classes`."""
        with self._fitting():
            known = getattr(self, "classes_", None)
            matrix = as_matrix(checked_rows(self, X, fitting=known is None))
            targets = checked_batch(y, matrix.n_rows, sample_weight, self.class_weight, classes, known)
            if known is None:
                self._forget()
                planes = self._origin(matrix, targets)
            else:
                planes = self._last_planes.copy() if self.average else self._planes()
            self._learn(
                matrix,
                targets,
                sample_weight,
                planes,
                Schedule(1, self._flag("shuffle"), self._seed() + int(self.t_) - 1),
            )
        return self

    def mistake_bound(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Return the most updates that a fit from zero can make: (R/γ)², summed over the planes.

        It is infinite if no separating plane is found. The estimator need not be fitted.
        """
        matrix = as_matrix(checked_rows(Perceptron(), X, fitting=True))
        targets = checked_targets(y, matrix.n_rows, sample_weight, self.class_weight)
        return sum(mistake_bound(matrix, lesson) for lesson in self._lessons(targets, sample_weight))

    def _learn(
        self, matrix: Matrix, targets: Targets, sample_weight: Any, planes: Floats, schedule: Schedule
    ) -> list[Watch]:
        """Move `planes`, add to the fitted attributes, and return the runs that were cut short."""
        variant, starts = self._variant(), planes.copy() if self._flag("trace") else ()
        runs = [
            variant(matrix, *pair) for pair in zip(self._lessons(targets, sample_weight), planes, strict=True)
        ]
        for run in runs:
            run.log = [] if self.trace else None
        unfinished = make_passes(runs, schedule)
        answers = np.array([run.answer() for run in runs]) if self.average or self.pocket else planes
        if not np.isfinite(answers).all():
            raise InputError("The weights overflow. Lower eta0 or the row weights, or rescale X.")
        visits, earlier_visits = max(run.visits for run in runs), self.t_ - 1
        if self.average and earlier_visits:
            answers += (self._planes() - answers) * (earlier_visits / (earlier_visits + visits))
        if self.trace:
            updates = [update for k, start in enumerate(starts) for update in runs[k].updates(start, k)]
            self.trace_ = getattr(self, "trace_", []) + updates
        self.classes_, self._last_planes = targets.labels, planes
        self.coef_, self.intercept_ = answers[:, :-1], answers[:, -1].copy()
        self.n_iter_, self.converged_ = (
            max(run.passes for run in runs),
            not any(run.last_mistakes for run in runs),
        )
        self.n_mistakes_ += sum(run.n_mistakes for run in runs)
        self.t_ += visits
        return unfinished

    def _forget(self) -> None:
        self.n_mistakes_, self.t_ = 0, 1.0
        self.__dict__.pop("trace_", None)

    def _origin(self, matrix: Matrix, targets: Targets) -> Floats:
        check_model_size(matrix.n_columns, len(targets.labels))
        return np.zeros((len(_positives(targets)), matrix.n_columns + 1))

    def _planes(self) -> Floats:
        model = self._linear_model()
        return np.column_stack([model.weights, model.bias])

    def _lessons(self, targets: Targets, sample_weight: Any) -> list[Lesson]:
        classes, eta0 = read_only(targets.classes), checked_number("eta0", self.eta0)
        margin = checked_number("margin", self.margin, zero=True)
        lesson = Lesson(classes, 1, eta0 * targets.weights, float(self._flag("fit_intercept")), margin)
        if self.class_weight is None or len(targets.labels) == 2:
            return [lesson._replace(positive=k) for k in _positives(targets)]
        # As in scikit-learn, a class's weight counts only against the rest, in its own plane.
        plain = (
            eta0 * (targets.weights > 0) * np.asarray(1 if sample_weight is None else sample_weight, float)
        )
        return [
            lesson._replace(positive=k, steps=np.where(classes == k, lesson.steps, plain))
            for k in _positives(targets)
        ]

    def _variant(self) -> Callable[[Matrix, Lesson, Floats], Run]:
        chosen = [name for name in ("average", "pocket", "trace") if self._flag(name)]
        if self.average and self.pocket:
            raise InputError("average and pocket each choose the plane to keep. Set only one of them.")
        if checked_choice("penalty", self.penalty, (None, "l2", "l1", "elasticnet")) is None:
            return AveragedRun if self.average else PocketRun if self.pocket else Run
        if chosen:
            raise InputError(
                f"{chosen[0]}=True needs penalty=None, as a penalty moves the plane at every row."
            )
        if checked_number("l1_ratio", self.l1_ratio, zero=True) > 1:
            raise InputError(f"l1_ratio must be from 0 to 1, not {self.l1_ratio!r}.")
        share = {"l2": 0, "l1": 1}.get(str(self.penalty), self.l1_ratio)
        rate = checked_number("eta0", self.eta0) * checked_number("alpha", self.alpha, zero=True)
        return partial(PenalisedRun, decay=Decay(max(0.0, 1 - (1 - share) * rate), float(share * rate)))

    def _schedule(self, matrix: Matrix, targets: Targets) -> Schedule:
        tol = None if self.tol is None else checked_number("tol", self.tol, zero=True)
        if self.max_iter is not None:
            passes = checked_number("max_iter", self.max_iter, whole=True)
        elif tol is None:
            passes = _USUAL_PASSES
        else:
            passes = max(
                _USUAL_PASSES, int(_NUMBERS_READ / (matrix.size + 20 * matrix.n_rows + _NUMBERS_PER_CALL))
            )
        return Schedule(
            passes,
            self._flag("shuffle"),
            seed := self._seed(),
            tol,
            checked_number("n_iter_no_change", self.n_iter_no_change, whole=True),
            self._held_out(targets, seed) if self._flag("early_stopping") else None,
            # A clean pass still moves a penalised plane, and the mean of a set number of passes.
            ends_when_clean=self.penalty is None and not (self.average and tol is None),
        )

    def _held_out(self, targets: Targets, seed: int) -> Floats:
        """Return the weights of a share of each class's rows, never all of them, and zero for the others."""
        if (share := checked_number("validation_fraction", self.validation_fraction)) >= 1:
            raise InputError(f"validation_fraction must be below 1, not {share!r}.")
        rng, weights = np.random.default_rng(seed), np.zeros_like(targets.weights)
        for k in range(len(targets.labels)):
            rows = rng.permutation(np.flatnonzero((targets.classes == k) & (targets.weights > 0)))
            chosen = rows[1:][: max(1, round(share * len(rows)))]
            weights[chosen] = targets.weights[chosen]
        if not weights.any():
            raise InputError("Every class has one row, so early_stopping has none to hold out. Turn it off.")
        return weights

    def _flag(self, name: str) -> bool:
        return bool(checked_choice(name, getattr(self, name), (True, False)))

    def _warn(self, unfinished: list[Watch]) -> None:
        remedy = "Raise max_iter."
        if any(watch.is_separable for watch in unfinished):
            remedy = (
                "A plane does separate the rows. Standardise the columns, raise max_iter, or use LinearSVC."
            )
        message = f"Perceptron had not settled after {self.n_iter_:,} passes. {remedy}"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _positives(targets: Targets) -> range:
    """Return the class on the positive side of each plane."""
    return range(1, 2) if len(targets.labels) == 2 else range(len(targets.labels))


def _fill(part: Floats, name: str, given: Any) -> None:
    if given is not None:
        values = np.asarray(given, np.float64)
        if values.squeeze().shape != part.squeeze().shape or not np.isfinite(values).all():
            raise InputError(
                f"{name} must be finite numbers of shape {part.shape}; it has shape {values.shape}."
            )
        part[...] = values.reshape(part.shape)
