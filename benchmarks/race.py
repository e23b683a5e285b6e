"""The quick half: time separatrix and the contending peers side by side, and check their answers."""

import logging
import tempfile
from dataclasses import dataclass, field

from benchmarks.cases import CASES, longest_fit
from benchmarks.entrants import OURS
from benchmarks.entrants.ours import RACED, WITH_INTERCEPT
from benchmarks.ladder import RUNGS
from benchmarks.machine import Machine
from benchmarks.record import Record
from benchmarks.runner import Runner
from benchmarks.search import Search, Standing
from benchmarks.stopwatch import CAREFULLY, LONGEST_FIT, ONCE, Timing
from benchmarks.tasks import Minimise
from benchmarks.tasks_raw import TrainOnLibsvm

log = logging.getLogger(__name__)

# An intercept makes a different problem, with a best score of its own.
PROBLEMS = {"raced": RACED, "intercept": WITH_INTERCEPT}

# The search's timings are rough, so the race takes the few solvers that came near the fastest.
MOST_CONTENDERS = 4
NEAR = 1.5
NEAR_SECONDS = 0.3


@dataclass(frozen=True)
class Finish:
    """A peer's run that reached the quality bar."""

    standing: Standing
    tol: float | None
    timing: Timing


@dataclass
class Result:
    case: str
    record: Record
    ours: dict[str, Timing] = field(default_factory=dict)  # by problem
    first_ever: Timing | None = None
    finishes: list[Finish] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)

    @property
    def fastest(self) -> Finish | None:
        return min(self.finishes, key=lambda each: each.timing.seconds, default=None)

    @property
    def passed(self) -> bool:
        return all(self.record.passes(timing, problem) for problem, timing in self.ours.items())

    @property
    def disturbed(self) -> bool:
        timings = [*self.ours.values(), *(each.timing for each in self.finishes)]
        return any(timing.disturbed for timing in timings)

    @property
    def ratio(self) -> float | None:
        """The fastest peer's time over ours. It is a lower bound if no peer finished."""
        if not self.standings or not self.record.passes(self.ours["raced"]):
            return None
        return (self.fastest.timing.seconds if self.fastest else longest_fit(self.case)) / self.ours[
            "raced"
        ].seconds


def search(machine: Machine, case: str, *, afresh: bool = False) -> Search:
    """Bring a case's search up to date."""
    record = Record(CASES[case])
    _find_best_scores(machine, record, again=False)
    found = Search(machine, case, record)
    found.complete(afresh=afresh)
    return found


def race(machine: Machine, case: str, *, afresh: bool = False) -> Result:
    _find_best_scores(machine, Record(CASES[case]), again=True)
    found = search(machine, case, afresh=afresh)
    result = Result(case, found.record, standings=found.standings())
    with machine.turn():
        with (
            tempfile.TemporaryDirectory() as empty,
            Runner(machine, OURS, found.task, NUMBA_CACHE_DIR=empty) as runner,
        ):
            result.first_ever = runner.time(RACED, ONCE)
            _time_ours(runner, result)
        finishes = [_time_peer(machine, found.record, each) for each in contenders(result.standings)]
    result.finishes = [each for each in finishes if each]
    return result


def run_alone(machine: Machine, case: str) -> Result:
    """Time separatrix only, against the peer times that the search left in the cache."""
    record = Record(CASES[case])
    _find_best_scores(machine, record, again=False)
    standings = [each for each in Search(machine, case, record).standings() if each.attempts]
    result = Result(case, record, standings=standings)
    with machine.turn(), Runner(machine, OURS, record.task) as runner:
        _time_ours(runner, result)
    result.finishes = [
        Finish(each, each.passed.tol, Timing(each.passed.seconds)) for each in standings if each.passed
    ]
    return result


def contenders(standings: list[Standing]) -> list[Standing]:
    passed = [each for each in standings if each.passed][:MOST_CONTENDERS]
    return [each for each in passed if each.passed.seconds <= NEAR * passed[0].passed.seconds + NEAR_SECONDS]


def _problems(record: Record) -> list[str]:
    return list(PROBLEMS) if isinstance(record.task, Minimise) else ["raced"]


def _find_best_scores(machine: Machine, record: Record, *, again: bool) -> None:
    """Run separatrix at a tight tolerance. The peers' attempts can only lower what it finds."""
    wanted = [problem for problem in _problems(record) if again or not record.knows(problem)]
    if not wanted or not isinstance(record.task, Minimise | TrainOnLibsvm):
        return
    with machine.turn(), Runner(machine, OURS, record.task) as runner:
        for problem in wanted:
            timing = runner.time(PROBLEMS[problem], ONCE, tol=record.task.bar / 1000)
            record.offer(timing, problem)
            if timing.score is None:
                log.warning(f"{record.task}: the tight run gave no score: {timing.error or 'cut off'}")


def _time_ours(runner: Runner, result: Result) -> None:
    for problem in _problems(result.record):
        result.ours[problem] = timing = runner.time(PROBLEMS[problem], CAREFULLY)
        result.record.offer(timing, problem)


def _time_peer(machine: Machine, record: Record, standing: Standing) -> Finish | None:
    """A solver that shuffles may miss where it once passed, so it gets the next tolerances too."""
    found = standing.passed.tol
    with Runner(machine, standing.peer, record.task) as runner:
        for tol in [None] if found is None else RUNGS[RUNGS.index(found) :][:6]:
            # The longer cap keeps noise from cutting off a peer that finished just in time before.
            timing = runner.time(standing.solver, CAREFULLY, tol, cap=2 * LONGEST_FIT)
            if record.passes(timing):
                record.add(standing.peer.name, standing.solver.name, tol, timing)
                return Finish(standing, tol, timing)
            if timing.score is None:
                break
    # A contender that drops out could flatter us, so say so.
    log.warning(f"{record.task}: {standing.peer.name} did not repeat its pass. Run with --search-again.")
    return None
