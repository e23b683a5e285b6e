from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest

import separatrix as sx
from separatrix.evaluation import held_out
from separatrix.model.error_rate import ErrorRate

ECHO = SimpleNamespace(predict=lambda X: X)


@pytest.mark.parametrize(("mistakes", "rows"), [(0, 5), (5, 5), (4, 344), (2393, 16281)])
def test_the_interval_is_wilsons(mistakes, rows):
    expected = binomtest(mistakes, rows).proportion_ci(method="wilson")
    assert ErrorRate(mistakes, rows).interval == pytest.approx(tuple(expected))


def test_error_is_the_share_of_wrong_answers():
    assert sx.error(ECHO, [1, 2, 3, 4], [1, 2, 3, 0]) == 0.25
    assert sx.error(ECHO, [1, 2], [[1], [2]]) == 0


@pytest.mark.parametrize("y", [[1], ["1", "2"], [1, np.nan]])
def test_labels_that_cannot_be_compared_are_refused(y):
    with pytest.raises(sx.InputError):
        sx.error(ECHO, [1, 2], y)


def test_folds_of_a_sorted_file_are_shuffled_stratified_and_cover_each_row_once():
    y = np.repeat([0, 1, 2], [50, 10, 1])
    folds = held_out.stratified_folds(y, seed=0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(np.bincount(y[fold])[:2].tolist() == [10, 2] for fold in folds)
    assert not np.array_equal(folds, held_out.stratified_folds(y, seed=1))


def test_answers_count_only_on_rows_that_were_not_shown():
    y = np.arange(40) % 2
    assert held_out.held_out_error(lambda shown: np.where(shown, y, 1 - y), y, seed=0).error == 1


def test_large_data_runs_only_the_folds_that_it_needs(monkeypatch):
    monkeypatch.setattr(held_out, "ENOUGH_ROWS", 30)
    y, fits = np.arange(100) % 2, []
    result = held_out.held_out_error(lambda shown: fits.append(shown) or y, y, seed=0)
    assert (len(fits), result.rows, result.folds_run) == (2, 40, 2)
