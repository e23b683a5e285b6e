"""What is known about a task from earlier runs: the best scores, and every attempt by a peer."""

import json
import math
import re
from dataclasses import asdict

from benchmarks.datasets import CACHE
from benchmarks.ladder import Attempt
from benchmarks.stopwatch import Timing
from benchmarks.tasks import Task


class Record:
    """A JSON file in the cache. It keeps scores, not verdicts, so a new best score re-ranks old attempts."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._path = CACHE / "search" / (re.sub(r"[^\w.]+", "-", str(task)) + ".json")
        saved = json.loads(self._path.read_text()) if self._path.exists() else {}
        self._best: dict[str, float] = saved.get("best", {})
        self._peers: dict[str, dict] = saved.get("peers", {})

    def best(self, problem: str = "raced") -> float:
        return self._best.get(problem, math.inf)

    def knows(self, problem: str) -> bool:
        return problem in self._best

    def offer(self, timing: Timing, problem: str = "raced") -> None:
        """Take a run's score as the best known, if it is."""
        if timing.score is not None and timing.score < self.best(problem):
            self._best[problem] = timing.score
            self._save()

    def excess(self, timing: Timing, problem: str = "raced") -> float | None:
        if timing.score is None or math.isinf(timing.score):
            return timing.score
        return self.task.excess(timing.score, self.best(problem))

    def passes(self, timing: Timing, problem: str = "raced") -> bool:
        excess = self.excess(timing, problem)
        return excess is not None and excess <= self.task.bar

    def enter(self, peer: str, fingerprint: str, *, afresh: bool) -> None:
        """Start on a peer, dropping its attempts if they were made with other versions."""
        if afresh or self._peers.get(peer, {}).get("fingerprint") != fingerprint:
            self._peers[peer] = {"fingerprint": fingerprint, "attempts": []}
        # A disturbed time could keep a contender out of the race, so it lasts for one search only.
        attempts = self._peers[peer]["attempts"]
        attempts[:] = [each for each in attempts if not each["timing"].get("disturbed")]

    def add(self, peer: str, solver: str, tol: float | None, timing: Timing) -> None:
        self._peers[peer]["attempts"].append({"solver": solver, "tol": tol, "timing": asdict(timing)})
        self.offer(timing)
        self._save()

    def attempts(self, peer: str, solver: str) -> list[Attempt]:
        timings = self._timings(peer, solver).items()
        return [Attempt(tol, each.seconds, self.excess(each)) for tol, each in timings if not each.error]

    def error(self, peer: str, solver: str) -> str | None:
        return next((each.error for each in self._timings(peer, solver).values() if each.error), None)

    def _timings(self, peer: str, solver: str) -> dict[float | None, Timing]:
        """Return the latest run at each tolerance."""
        attempts = self._peers.get(peer, {}).get("attempts", [])
        return {each["tol"]: Timing(**each["timing"]) for each in attempts if each["solver"] == solver}

    def _save(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        partial = self._path.with_suffix(".partial")
        partial.write_text(json.dumps({"best": self._best, "peers": self._peers}, indent=1))
        partial.replace(self._path)
