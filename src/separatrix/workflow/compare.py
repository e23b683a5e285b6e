"""`compare`: every suitable learner, tuned as `train` would tune it, on the same folds."""

import math
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Bools, Data, Floats, Ints, Labels
from separatrix.estimators.logistic import LogisticRegression
from separatrix.evaluation.comparison import Comparison, Entrant
from separatrix.evaluation.intervals import Kind
from separatrix.evaluation.yardsticks import baseline, decision_tree
from separatrix.model.inputs import Inputs
from separatrix.workflow.conditions import with_conditions
from separatrix.workflow.examples import Examples, Recipe
from separatrix.workflow.fitting import Method
from separatrix.workflow.held_out import hold_out, in_units
from separatrix.workflow.learners import LEARNERS, USUAL_TERMS, distinct_learners
from separatrix.workflow.plan import Plan, Split
from separatrix.workflow.request import Request
from separatrix.workflow.tuning import Tuner

BASELINE, TREE = "baseline", "decision tree"
# Features beyond this size are fitted again for each learner, which costs less than the memory would.
_MOST_SHARED_BYTES = 500_000_000
# A tree is slow to search a vocabulary, and splits on few words, so it is offered the most telling.
_WIDEST_FOR_A_TREE, _OFFERED_TO_A_TREE = 10_000, 500
# Searches enter only where they should end in a proof within a moment, so that no clock sways the result.
_MOST_ROWS_FOR_A_PLANE, _MOST_COLUMNS_FOR_A_PLANE = 1_000, 2
_MOST_RULES_TIMES_ROWS = 1e9


@dataclass(frozen=True, repr=False)
class TableComparison(Comparison):
    summary: dict[str, Any] = field(default_factory=dict)  # Of the rows and the folds, as `train` gives it.

    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | self.summary


def compare(data: Any = None, *arrays_or_target: Any, **options: Any) -> Comparison:
    """Cross-validate several algorithms on the same folds, and say which differences are more than luck.

    `compare(data, target)` takes a file or a table. It runs every suitable learner as `train` would, beside
    a baseline and a decision tree. Its options are `train`'s `task`, `group`, `time`, `folds` and `seed`,
    and those for reading, roles and features.

    `compare({name: estimator}, X, y)` takes any scikit-learn estimators, and `compare(X=X, y=y)` picks its
    own. Their options are those of `cross_validate`.
    """
    are_estimators = isinstance(data, Mapping) and any(hasattr(each, "fit") for each in data.values())
    if are_estimators or len(arrays_or_target) > 1 or "X" in options or "y" in options:
        from separatrix.evaluation.compare import compare_on_arrays

        return compare_on_arrays(options.pop("estimators", data), *arrays_or_target, **options)
    if data is None:
        raise InputError("compare needs a file or a table and its target, or else X and y.")
    target = options.pop("target", *arrays_or_target or [None])
    return _compare_on_table(data, target, Request(**options))


def _compare_on_table(data: Any, target: str | int | None, request: Request) -> TableComparison:
    examples, plan = request.read(data, target)
    shared = _SharedFeatures()
    examples = replace(examples, recipes=[shared.wrap(recipe) for recipe in examples.recipes])
    runs = {
        name: partial(_learner_answers, examples, plan, name, request.seed)
        for name in distinct_learners(examples.target.output.task)
        if _is_suitable(name, examples)
    }
    runs[TREE] = partial(_each_fold, plan, partial(_tree_answers, examples, request.seed))
    runs[BASELINE] = partial(baseline, examples.target.y, plan.folds, examples.target.loss_kind)

    # The first fit of a process loads the compiler, which is no learner's fault.
    LogisticRegression().fit([[0.0], [1.0]], [0, 1])
    truth, results = examples.target, dict[str, tuple[Floats, float] | str]()
    for name, run in runs.items():
        report(f"Testing {name}")
        started = shared.clock()
        try:
            results[name] = truth.losses(plan.folds.tested, run()), shared.clock() - started
        except Exception as error:  # One learner's failure must not cost the others' results.
            results[name] = str(error) or type(error).__name__
    inputs, _ = examples.recipes[0].featurise(np.ones(len(truth.y), bool))
    groups = examples.dependence.groups
    found = Comparison.of(results, plan.folds, groups=groups, kind=truth.loss_kind, columns=inputs.width)
    entrants = tuple(_in_units(entrant, truth.loss_unit) for entrant in found.entrants)
    summary = request.summary(examples, plan) | {"features": inputs.width}
    return TableComparison(entrants, found.kind, found.rows, found.folds, summary)


def _is_suitable(name: str, examples: Examples) -> bool:
    output, rows = examples.target.output, np.ones(len(examples.target.y), bool)
    if not LEARNERS[name][output.task].counts_errors:
        return True
    if name == "random" or output.planes > 1:
        return False
    if name == "min-error":
        width = examples.recipes[0].featurise(rows)[0].width
        return len(rows) <= _MOST_ROWS_FOR_A_PLANE and width <= _MOST_COLUMNS_FOR_A_PLANE
    try:
        width = with_conditions(examples, negations=True).recipes[0].featurise(rows)[0].width
    except InputError:
        return False
    return math.comb(width, USUAL_TERMS) * len(rows) <= _MOST_RULES_TIMES_ROWS


def _in_units(entrant: Entrant, unit: float) -> Entrant:
    if entrant.error is None or entrant.interval is None:
        return entrant
    return replace(entrant, error=entrant.error * unit, interval=in_units(entrant.interval, unit))


class _SharedFeatures:
    """Features are fitted once for each set of rows, and their time is charged to no learner."""

    def __init__(self) -> None:
        self._seconds, self._bytes = 0.0, 0
        self._lock = threading.Lock()

    def clock(self) -> float:
        """Read a clock that stands still while features are fitted."""
        return time.perf_counter() - self._seconds

    def wrap(self, recipe: Recipe) -> Recipe:
        kept: dict[bytes, tuple[Inputs, Data]] = {}

        def featurise(rows: Bools) -> tuple[Inputs, Data]:
            key = np.packbits(rows).tobytes()
            with self._lock:  # Folds that run side by side must not stop the clock twice.
                if key in kept:
                    return kept[key]
                started = time.perf_counter()
                inputs, X = recipe.featurise(rows)
                self._seconds += time.perf_counter() - started
                size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
                if self._bytes + size <= _MOST_SHARED_BYTES:
                    kept[key], self._bytes = (inputs, X), self._bytes + size
                return inputs, X

        return replace(recipe, featurise=featurise)


def _learner_answers(examples: Examples, plan: Plan, name: str, seed: int) -> Labels:
    method = Method(examples, name, {}, seed, len(plan.outer))
    return hold_out(method, plan, Tuner(method, plan)).answers


def _each_fold(plan: Plan, answer: Callable[[Split], Labels]) -> Labels:
    return np.concatenate([answer(split) for split in plan.outer])


def _tree_answers(examples: Examples, seed: int, split: Split) -> Labels:
    target, rows = examples.target, np.flatnonzero(split.shown)
    _, X = examples.recipes[0].featurise(split.shown)
    y, mean, deviation = target.scaled(split.shown)
    if X.shape[1] > _WIDEST_FOR_A_TREE and sparse.issparse(X):
        X = X[:, _most_telling(X[rows], y[rows], target.loss_kind)]
    tree = decision_tree(target.loss_kind).set_params(random_state=seed).fit(X[rows], y[rows])
    return np.asarray(mean + deviation * tree.predict(X[split.tested]))


def _most_telling(X: Data, y: Labels, kind: Kind) -> Ints:
    from sklearn.feature_selection import f_classif, f_regression

    with warnings.catch_warnings(action="ignore"):  # Of constant columns, which come last.
        strengths = np.nan_to_num((f_classif if kind == "error" else f_regression)(X, y)[0])
    return np.sort(np.argsort(-strengths, kind="stable")[:_OFFERED_TO_A_TREE])
