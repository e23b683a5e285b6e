"""The harness's end of a worker process."""

import os
import pickle
import signal
import subprocess
import tempfile
from contextlib import suppress
from typing import Self

from benchmarks.entrants.base import Entrant, Solver
from benchmarks.machine import REPOSITORY, Machine, child_environment
from benchmarks.stopwatch import LONGEST_FIT, ONCE, Repeats, Timing
from benchmarks.tasks import Task
from benchmarks.worker import send


class Runner:
    """Times one entrant on one task. Use it in a `with` block."""

    def __init__(self, machine: Machine, entrant: Entrant, task: Task, **variables: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed on exit)
        self._process = subprocess.Popen(
            [machine.python(entrant), "-m", "benchmarks.worker"],
            cwd=REPOSITORY,
            env=child_environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            process_group=0,
        )
        send(self._process.stdin, (entrant.name, task))

    def time(
        self, solver: Solver, repeats: Repeats, tol: float | None = None, cap: float = LONGEST_FIT
    ) -> Timing:
        """A short run that others disturbed is repeated, as a busy core can triple a threaded fit's time."""
        for _ in range(1 if repeats == ONCE else 3):  # a single call may be a cold start, which cannot recur
            timing = self._ask((solver, tol, repeats, cap))
            if not timing.disturbed or timing.seconds > 10 * repeats.seconds:
                break
        return timing

    def _ask(self, request: tuple) -> Timing:
        try:
            send(self._process.stdin, request)
            return pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError):
            self._process.wait()
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").strip().splitlines()
            return Timing(0, error=lines[-1] if lines else "the worker died")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)  # the group, as a fork may be in mid-fit
        with suppress(BrokenPipeError):
            self._process.communicate()
        self._log.close()
