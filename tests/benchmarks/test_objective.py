from math import exp, inf, log

import numpy as np
import pytest
from scipy import sparse

from benchmarks.objective import objective, squared_objective
from benchmarks.tasks import Lasso

X = np.array([[1.0, 0.0], [0.0, 2.0]])


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("loss", "summed"),
    [("hinge", 0.5 + 3), ("squared_hinge", 0.25 + 9), ("logistic", log(1 + exp(-0.5)) + log(1 + exp(2)))],
)
def test_binary_losses_at_margins_of_a_half_and_minus_two(container, loss, summed):
    value = objective(loss, 3, container(X), np.array([1, 0]), np.array([0.5, 1.0]))
    assert value == pytest.approx(1.25 / 2 + 3 * summed)


def test_the_bias_moves_scores_and_is_not_penalised():
    assert objective("hinge", 1, X, np.array([1, 0]), np.zeros(2), np.array([2.0])) == 3


@pytest.mark.parametrize(
    ("loss", "summed"),
    [("softmax", log(exp(1) + 2) - 1 + log(exp(2) + 2)), ("hinge", (0 + 1 + 1) + (1 + 3 + 1))],
)
def test_a_row_of_weights_per_class(loss, summed):
    assert objective(loss, 1, X, np.array([0, 2]), np.eye(3, 2)) == pytest.approx(1 + summed)


def test_weights_that_are_not_numbers_score_worst():
    assert objective("hinge", 1, X, np.array([1, 0]), np.full(2, np.nan)) == inf


def test_the_l1_penalty_and_squared_residuals():
    weights = np.array([0.5, -1.0])
    assert objective("hinge", 3, X, np.array([1, 0]), weights, penalty="l1") == 1.5 + 3 * 0.5
    assert squared_objective(X, np.array([1, 2]), weights, 1, l1=2, l2=4) == (0.25 + 9) + 3 + 5


@pytest.mark.parametrize(("share", "zero_is_best"), [(1, True), (0.99, False)])
def test_a_lassos_share_is_of_the_alpha_that_zeroes_every_weight(share, zero_is_best):
    task, data = Lasso("any", share), (X, np.array([1.0, -1.0]))
    assert (task.score(data, ([0, 0],)) < task.score(data, ([0, -1e-3],))) == zero_is_best
