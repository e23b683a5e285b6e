import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import RepeatedKFold

import separatrix as sx
from benchmarks.objective import objective
from separatrix.core.folds import Folds
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.losses import Logistic
from separatrix.objectives.penalty import FREE_BIAS, NO_BIAS, Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.lockstep import Lockstep


@pytest.mark.parametrize("seed", range(12))
def test_each_fold_is_within_the_gap_that_it_reports(seed):
    rng, bias_share = np.random.default_rng(seed), [FREE_BIAS, NO_BIAS][seed % 2]
    X = rng.normal(size=(4000, 6)) * (rng.random((4000, 6)) < 0.6)
    y = (X @ rng.normal(size=6) / 2 + rng.logistic(size=4000) > 0.5).astype(np.int16)
    X = [X, sparse.csr_array(X), X * np.geomspace(1e-2, 1e6, 6) + 1e3 * (1 - seed % 2)][seed % 3]
    repeats = rng.integers(0, 3, 4000) if seed > 5 else np.ones(4000, int)
    folds = Folds.of(RepeatedKFold(n_splits=4, n_repeats=1 + seed // 9, random_state=seed).split(y), 4000)
    task = Task(as_matrix(X), y, 2, repeats * 1.0, Logistic, Penalty(1, bias_share))
    lockstep = Lockstep(task, folds, tol := [1e-4, 1e-6][seed // 2 % 2])
    for C in (1e-3, 0.01, 1, 100, 0.1):
        for solution, (rows, _) in zip(lockstep.solve(Penalty(1 / C, bias_share)), folds, strict=True):
            rows = np.repeat(rows, repeats[rows])
            best = sx.LogisticRegression(C=C, tol=1e-11, fit_intercept=not seed % 2).fit(X[rows], y[rows])
            least = objective("logistic", C, X[rows], y[rows], best.coef_, best.intercept_)
            reached = objective("logistic", C, X[rows], y[rows], solution.plane[:-1], solution.plane[-1])
            assert reached / least - 1 - 1e-11 <= solution.gap <= tol


def test_it_gives_up_where_one_fold_holds_all_of_a_columns_evidence():
    X, y = np.zeros((3000, 1)), np.arange(3000, dtype=np.int16) % 2
    X[[1, 3]] = 1
    folds = Folds(3000, np.arange(3000), np.array([0, 1000, 2000, 3000]))
    task = Task(as_matrix(X), y, 2, np.ones(3000), Logistic, Penalty(1))
    with np.errstate(all="ignore"):
        assert Lockstep(task, folds, 1e-9).solve(Penalty(1e-6)) is None
