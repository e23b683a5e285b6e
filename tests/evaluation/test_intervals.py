import json

import numpy as np
import pytest
from simulations import coverage, erratic_scores, nearest_scores, rejections, ridge_scores

from separatrix import InputError
from separatrix.evaluation.comparison import Comparison
from separatrix.evaluation.intervals import held_out_interval, paired_test
from separatrix.evaluation.splits import make_folds


@pytest.mark.parametrize(
    ("world", "options"),
    [
        (("error", 40, 5, 1), {}),
        (("error", 100, 20, 0), {}),
        (("error", 500, 5, 1.3), {}),
        (("error", 100, 5, 1), {"repeats": 2}),
        (("error", 400, 5, 1), {"group_size": 10}),
        (("squared", 30, 3, 1), {}),
        (("squared", 200, 5, 1), {"heavy_tails": True}),
        (("squared", 400, 5, 1), {"group_size": 10}),
    ],
)
def test_the_interval_covers_the_true_error_of_the_folds_models(world, options):
    assert 0.92 <= coverage(600, *world, **options)[0] <= 0.98


@pytest.mark.parametrize(
    ("world", "options"),
    [
        ((ridge_scores, "error", 100, 30, 0), {}),
        ((nearest_scores, "error", 100, 3, 0.5), {}),
        ((erratic_scores, "squared", 1000, 3, 1), {}),
        ((ridge_scores, "error", 300, 3, 0.7), {"group_size": 15}),
    ],
)
def test_equally_good_learners_tie(world, options):
    assert rejections(300, *world, **options) <= 0.05


def test_a_worse_learner_is_found_out():
    assert rejections(100, ridge_scores, "error", 500, 3, 1.3, handicap=0.5) > 0.8


@pytest.mark.parametrize("kind", ["error", "squared"])
@pytest.mark.parametrize("groups", [None, np.arange(100) // 4])
def test_repeats_do_not_narrow_the_interval(kind, groups):
    losses = np.random.default_rng(0).exponential(size=100)
    losses = losses if kind == "squared" else (losses > 1) * 1.0
    once, often = (make_folds(losses, repeats=r, stratify=False, groups=groups) for r in (1, 10))
    found = [held_out_interval(losses[f.tested], f, groups=groups, kind=kind) for f in (once, often)]
    assert found[0] == pytest.approx(found[1])


@pytest.mark.parametrize("mistakes", [0, 30])
def test_copies_within_a_group_add_no_certainty(mistakes):
    losses, groups = (np.arange(200) < mistakes) * 1.0, np.arange(2000) // 10
    plain, copied = make_folds(losses, stratify=False), make_folds(groups, stratify=False, groups=groups)
    expected = held_out_interval(losses[plain.tested], plain)
    assert held_out_interval(losses[groups][copied.tested], copied, groups=groups) == pytest.approx(
        expected, rel=0.02
    )


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_squared_losses_does_not_matter(scale):
    a, b = np.random.default_rng(0).exponential(size=(2, 50))
    folds = make_folds(a, stratify=False)
    expected = np.array(held_out_interval(a, folds, kind="squared")) * scale**0.5
    assert held_out_interval(a * scale, folds, kind="squared") == pytest.approx(expected, rel=1e-9, abs=0)
    assert paired_test(a * scale, b * scale, folds) == pytest.approx(paired_test(a, b, folds))


def test_a_comparison_ranks_tests_and_reports_failures():
    rng, folds = np.random.default_rng(0), make_folds(np.zeros(1000), stratify=False)
    good, close, bad = (rng.permutation(1000) < mistakes for mistakes in (100, 110, 300))
    found = Comparison.of(
        {"bad": (bad, 3), "broken": "No\nmemory", "close": (close, 2), "good": (good, 1)}, folds
    )
    verdicts = [(entrant.name, entrant.verdict) for entrant in found.entrants]
    assert verdicts == [("good", "best"), ("close", "tie"), ("bad", "worse"), ("broken", "failed")]
    assert found["bad"].p_value == pytest.approx(2 * paired_test(good, bad, folds), rel=1e-9, abs=0)
    assert found["close"].p_value == paired_test(good, close, folds)
    assert "failed: No memory" in str(found)
    assert json.loads(json.dumps(found.to_dict()))["entrants"][0]["error"] == good.mean()
    with pytest.raises(InputError, match="No memory"):
        Comparison.of({"broken": "No memory"}, folds)
