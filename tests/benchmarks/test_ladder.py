from math import log10

import pytest

from benchmarks.ladder import Attempt, loosest_pass, next_tol

BAR, CAP = 1e-6, 60


def climb(solver, first_tol, time_to_beat=CAP):
    attempts, tol = [], first_tol
    while tol is not None:
        assert tol not in [each.tol for each in attempts]
        attempts.append(solver(tol))
        tol = next_tol(attempts, BAR, time_to_beat)
    return attempts


@pytest.mark.parametrize("first_tol", [10, 1e-2, 1e-3, 1e-10])
@pytest.mark.parametrize(("power", "loosest"), [(1, 2e-6), (2, 1.5e-3)])
def test_finds_the_loosest_tolerance_from_either_side(first_tol, power, loosest):
    attempts = climb(lambda tol: Attempt(tol, 1, 0.4 * tol**power), first_tol)
    assert loosest_pass(attempts, BAR).tol == loosest


def test_a_cut_off_is_followed_by_looser_tries():
    def solver(tol):
        seconds = -log10(tol)
        return Attempt(tol, 4, None) if seconds > 4 else Attempt(tol, seconds, 0.4 * tol**2)

    assert loosest_pass(climb(solver, 1e-9, time_to_beat=3.5), BAR).tol == 1.5e-3


def test_a_slow_miss_ends_the_search():
    assert len(climb(lambda tol: Attempt(tol, 5, tol), 0.1, time_to_beat=2)) == 1


def test_a_solver_that_stalls_is_given_up_soon():
    attempts = climb(lambda tol: Attempt(tol, 1, 2e-6), 0.1)
    assert loosest_pass(attempts, BAR) is None
    assert len(attempts) < 10
