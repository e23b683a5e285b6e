"""The slow half: find each peer's best solver and the loosest tolerance that reaches the quality bar."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks import ladder
from benchmarks.cases import CASES, ONLY_PEERS, longest_fit
from benchmarks.datasets import BUILDERS
from benchmarks.entrants import PEERS
from benchmarks.entrants.base import Entrant, Shape, Solver
from benchmarks.machine import Machine
from benchmarks.record import Record
from benchmarks.runner import Runner
from benchmarks.stopwatch import ROUGHLY

log = logging.getLogger(__name__)

CUT_OFF = 1.5  # an attempt is stopped at this multiple of the fastest pass so far
WARM_UP_SECONDS = 0.3  # added to a cap, which applies to a process's first call


@dataclass(frozen=True)
class Standing:
    """Where one solver of one peer stands."""

    peer: Entrant
    solver: Solver
    attempts: list[ladder.Attempt]
    passed: ladder.Attempt | None
    error: str | None

    @property
    def slower_than(self) -> float:
        """For a solver with no pass: it had not passed after this many seconds."""
        return max((each.seconds for each in self.attempts), default=0)


class Search:
    """The search for one case."""

    def __init__(self, machine: Machine, case: str, record: Record) -> None:
        self.machine, self.case, self.record, self.task = machine, case, record, CASES[case]
        shape = Shape.of(self.task.dataset) if self.task.dataset in BUILDERS else None
        peers = [peer for peer in PEERS if peer.name in ONLY_PEERS.get(case, [peer.name])]
        self.field = [(peer, solver) for peer in peers for solver in peer.solvers(self.task, shape)]

    def standings(self) -> list[Standing]:
        """Return every solver's standing: those that passed, fastest first, and then the rest."""
        standings = [self._standing(peer, solver) for peer, solver in self.field]
        return sorted(standings, key=lambda each: each.passed.seconds if each.passed else float("inf"))

    def complete(self, *, afresh: bool = False) -> None:
        """Make every attempt that the record still lacks."""
        self.field = [(peer, solver) for peer, solver in self.field if self.machine.version(peer)]
        for peer, _ in self.field:
            self.record.enter(peer.name, self.machine.fingerprint(peer), afresh=afresh)
        runners: dict[str, Runner] = {}
        with ExitStack() as stack:
            # Look at every solver each time, as a new best score can undo an earlier pass.
            while unfinished := [pair for pair in self.field if self._untried(*pair)]:
                peer, solver = min(unfinished, key=lambda pair: self._priority(*pair))
                with self.machine.turn():
                    if peer.name not in runners:
                        runners[peer.name] = stack.enter_context(Runner(self.machine, peer, self.task))
                    self._attempt(runners[peer.name], peer, solver, self._untried(peer, solver)[0])

    def _priority(self, peer: Entrant, solver: Solver) -> tuple[bool, float]:
        """Favourites go first, and the quickest so far among them, as an early pass lowers every cap."""
        return not solver.favourite, self._standing(peer, solver).slower_than

    def _attempt(self, runner: Runner, peer: Entrant, solver: Solver, tol: float | None) -> None:
        cap = min(longest_fit(self.case), CUT_OFF * self._time_to_beat() + WARM_UP_SECONDS)
        timing = runner.time(solver, ROUGHLY, tol, cap)
        self.record.add(peer.name, solver.name, tol, timing)
        excess = self.record.excess(timing)
        outcome = timing.error or ("cut off" if excess is None else f"excess {excess:.1e}")
        outcome += " (disturbed)" if timing.disturbed else ""
        log.info(f"{self.case}: {peer.name} {solver.name}, tol {tol}: {timing.seconds:.3g} s, {outcome}")

    def _untried(self, peer: Entrant, solver: Solver) -> list[float | None]:
        """Return the next tolerance in a list, which is empty when this solver is settled."""
        standing = self._standing(peer, solver)
        if standing.error:
            return []
        fastest = self._time_to_beat()
        # A cut-off says nothing if it was set by a pass that a better score has since undone.
        attempts = [each for each in standing.attempts if each.excess is not None or each.seconds >= fastest]
        if not attempts:
            return [solver.first_tol]
        if solver.first_tol is None:
            return []
        noise = min(fastest / 2, 0.3)  # short timings are rough, and must not rule out a contender
        tol = ladder.next_tol(attempts, self.task.bar, fastest + noise)
        return [] if tol is None else [tol]

    def _standing(self, peer: Entrant, solver: Solver) -> Standing:
        attempts = self.record.attempts(peer.name, solver.name)
        passed = ladder.loosest_pass(attempts, self.task.bar)
        return Standing(peer, solver, attempts, passed, self.record.error(peer.name, solver.name))

    def _time_to_beat(self) -> float:
        return min(
            (each.passed.seconds for each in self.standings() if each.passed), default=longest_fit(self.case)
        )
