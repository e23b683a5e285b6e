"""`-v`, which scores one setting on held-out rows, and `-C`, which searches LIBLINEAR's grid."""

import math
from collections.abc import Iterator

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.types import Floats
from separatrix.io.liblinear import REGRESSION, LiblinearModel
from separatrix.liblinear.folds import FoldModels
from separatrix.liblinear.problems import Problem
from separatrix.liblinear.scores import accuracy, squared_correlation, squared_error
from separatrix.objectives.losses import Logistic

_MOST_COST, _MOST_REGRESSION_COST = 2.0**10, 2.0**20
_TUBE_STEPS = 20
# The search along C ends once this many doublings in a row have each moved no model by this share.
_SETTLED_DOUBLINGS, _SETTLED_MOVE = 5, 1e-3


def cross_validate(problem: Problem, folds: Folds) -> Iterator[str]:
    fits = FoldModels(problem, folds)
    truth, answers = problem.y, fits.answers(fits.at(problem.cost))
    if problem.flags.solver in REGRESSION:
        yield f"Cross Validation Mean squared error = {squared_error(truth, answers):g}"
        yield f"Cross Validation Squared correlation coefficient = {squared_correlation(truth, answers):g}"
    else:
        yield f"Cross Validation Accuracy = {accuracy(truth, answers):g}%"


def search(problem: Problem, folds: Folds) -> Iterator[str]:
    """Of equal scores, the first wins: the widest tube, and the smallest C."""
    yield f"Doing parameter search with {problem.flags.folds}-fold cross validation."
    yield from (_search_classifier if problem.has_classes else _search_regression)(problem, folds)


def _search_classifier(problem: Problem, folds: Folds) -> Iterator[str]:
    # Below this, every row is still inside the margin, and the answers no longer depend on C.
    least = 1 / (len(problem.y) * _longest(problem) * (1 if problem.solver.loss is Logistic else 2))
    rates = {}
    for cost, answers in _doublings(FoldModels(problem, folds), _first_cost(problem, least), _MOST_COST):
        rates[cost] = accuracy(problem.y, answers)
        if not problem.flags.is_quiet:
            yield f"log2c={math.log2(cost):7.2f}\trate={rates[cost]:g}"
    best = max(rates, key=rates.__getitem__)
    yield f"Best C = {best:g}  CV accuracy = {rates[best]:g}%"


def _search_regression(problem: Problem, folds: Folds) -> Iterator[str]:
    sizes, errors = np.abs(problem.y), {}
    largest, widest, longest = float(sizes.max()), _TUBE_STEPS - 1, _longest(problem)
    if problem.flags.tube and largest:
        widest = int(min(problem.flags.tube / (largest / _TUBE_STEPS), widest))
    for step in range(widest if largest else 0, -1, -1):
        tube = step * largest / _TUBE_STEPS
        shares = np.maximum(sizes - tube, 0) / (sizes.sum() or 1)
        first = _first_cost(problem, float(shares @ shares) / (800 * longest) or _MOST_REGRESSION_COST)
        for cost, answers in _doublings(FoldModels(problem, folds, tube), first, _MOST_REGRESSION_COST):
            errors[cost, tube] = error = squared_error(problem.y, answers)
            if not problem.flags.is_quiet:
                yield f"log2c={math.log2(cost):7.2f}\tp={tube:7.2f}\tMean squared error={error:g}"
    cost, tube = min(errors, key=errors.__getitem__)
    yield f"Best C = {cost:g} Best p = {tube:g}  CV MSE = {errors[cost, tube]:g}"


def _longest(problem: Problem) -> float:
    """Return the largest squared norm of a row, with its bias feature."""
    return max(float(problem.matrix.squared_norms().max()) + max(problem.flags.bias, 0) ** 2, 1e-200)


def _first_cost(problem: Problem, least: float) -> float:
    return problem.flags.cost or 2.0 ** math.floor(math.log2(least))


def _doublings(fits: FoldModels, first: float, most: float) -> Iterator[tuple[float, Floats]]:
    """Yield each cost with its held-out answers."""
    cost, settled, before = min(first, most), 0, list[LiblinearModel]()
    while cost <= most and settled < _SETTLED_DOUBLINGS:
        models = fits.at(cost)
        yield cost, fits.answers(models)
        settled = settled + 1 if before and all(map(_has_settled, before, models)) else 0
        cost, before = 2 * cost, models


def _has_settled(before: LiblinearModel, after: LiblinearModel) -> bool:
    """The bias is left out, as a free one dwarfs the weights while C is small."""
    old, new = before.linear().weights, after.linear().weights
    return bool(np.linalg.norm(new - old) <= _SETTLED_MOVE * np.linalg.norm(new))
