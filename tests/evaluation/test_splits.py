import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from separatrix import InputError
from separatrix.evaluation.splits import make_folds


def splits(folds):
    return [(train.tolist(), test.tolist()) for train, test in folds]


@pytest.mark.parametrize("seed", range(20))
def test_each_repeat_tests_every_row_once_with_classes_spread_evenly(seed):
    rng = np.random.default_rng(seed)
    y, k = np.sort(rng.geometric(0.4, rng.integers(20, 200))), int(rng.integers(2, 9))
    folds = make_folds(y, cv=k, repeats=2, stratify=True, seed=seed)
    for repeat in folds.tested.reshape(2, -1):
        assert sorted(repeat) == list(range(len(y)))
    counts = np.array([np.bincount(y[test], minlength=y.max() + 1) for _, test in folds])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1
    assert splits(folds)[:k] != splits(folds)[k:]
    assert splits(folds) == splits(make_folds(y, cv=k, repeats=2, stratify=True, seed=seed))


@pytest.mark.parametrize("n_groups", [7, 60, 3000])
@pytest.mark.parametrize("stratify", [True, False])
def test_groups_stay_whole_and_folds_stay_alike(n_groups, stratify):
    rng = np.random.default_rng(0)
    groups = rng.integers(n_groups, size=6000)
    y = (groups % 6 == 0) & (n_groups > 7)
    folds = make_folds(y, repeats=2, stratify=stratify, groups=[f"g{group}" for group in groups])
    assert len(folds) == 10
    assert (np.bincount(folds.tested) == 2).all()
    assert splits(folds)[:5] != splits(folds)[5:]
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert 700 < len(test) < 1900
        assert not stratify or abs(y[test].mean() - y.mean()) < 0.03


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("n_groups", [None, 4, 100])
def test_folds_in_time_learn_only_from_the_past(seed, n_groups):
    rng = np.random.default_rng(seed)
    time = np.datetime64("2020-01-01") + rng.integers(rng.integers(2, 40), size=200)
    groups = n_groups and rng.integers(n_groups, size=200)
    folds = make_folds(np.zeros(200), stratify=False, time=time, groups=groups)
    assert len(folds) == min(5, len(set(time)) - 1)
    assert np.bincount(folds.tested).max() == 1
    for train, test in folds:
        assert time[train].max() < time[test].min()
        if groups is None:
            assert len(train) == np.sum(time < time[test].min())
        else:
            assert not set(groups[train]) & set(groups[test])


def test_leaving_one_out_leaves_a_row_or_a_group():
    assert splits(make_folds([0, 1, 0], cv="loo", stratify=True)) == [
        ([1, 2], [0]),
        ([0, 2], [1]),
        ([0, 1], [2]),
    ]
    for cv in ("loo", 10):
        assert splits(make_folds([0, 1, 0], cv=cv, stratify=True, groups=[9, 5, 9])) == [
            ([0, 2], [1]),
            ([1], [0, 2]),
        ]


def test_splitters_and_unshuffled_folds_are_scikit_learns():
    y, groups = np.arange(30) // 10, np.arange(30) % 7
    assert splits(make_folds(y, cv=3, stratify=True, shuffle=False)) == splits(StratifiedKFold(3).split(y, y))
    assert splits(make_folds(y, cv=KFold(3).split(y), stratify=True)) == splits(KFold(3).split(y))
    folds = make_folds(y, cv=GroupKFold(3), stratify=True, groups=groups)
    assert splits(folds) == splits(GroupKFold(3).split(y, y, groups))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "at least 2 folds"),
        ({"cv": "many"}, "cv must be"),
        ({"cv": 2.5}, "cv must be"),
        ({"cv": "loo", "repeats": 2}, "Only shuffled"),
        ({"cv": [([0, 1], [1, 2])]}, "tested on a row that it learns from"),
        ({"cv": [([0, 1], [2, 3])], "groups": [0, 1, 1, 2]}, "tested on a group"),
        ({"cv": KFold(2), "time": [1, 2, 3, 4]}, "make cv a count"),
        ({"cv": KFold(9)}, "cannot split"),
        ({"groups": [1, 1, 1, 1]}, "same group"),
        ({"groups": [1, 2]}, "one per row"),
        ({"groups": ["a", None, "b", "c"]}, "missing"),
        ({"groups": pd.Series(["a", None, "b", "c"], dtype="string")}, "missing"),
        ({"time": [1, 2, np.nan, 3]}, r"time\[2\] is missing"),
        ({"time": [1, 1, 1, 1]}, "same time"),
        ({"time": ["9/1/2020", "10/1/2020", "11/1/2020", "1/1/2021"]}, "time holds text"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_impossible_folds_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_folds([0, 1, 0, 1], stratify=True, **options)


def test_iso_dates_are_times():
    folds = make_folds([0, 1], stratify=False, time=["2021-01-01", "2020-12-31 23:00"])
    assert splits(folds) == [([1], [0])]
