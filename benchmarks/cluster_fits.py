"""One library's fits on a local cluster of its own. `benchmarks.cluster` runs this in each interpreter."""

import logging
import os
import pickle
import signal
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import psutil
from distributed import Client, LocalCluster, SchedulerPlugin, wait

from benchmarks.ladder import Attempt, next_tol
from benchmarks.objective import objective

WORKERS, PIECES, C, QUALITY = 2, 8, 1.0, 1e-6
# The likeliest winner comes first, as its time then caps the others.
FIRST_TOLERANCES = {"lbfgs": 3.0, "newton": 1e-1, "admm": 1e-3, "proximal_grad": 1e-5}


@dataclass(frozen=True)
class Fit:
    name: str
    seconds: float
    rounds: int
    bytes: int
    excess: float | None  # above the optimum, relatively; None if it was cut off

    @property
    def passes(self) -> bool:
        return self.excess is not None and self.excess <= QUALITY


class CutOff(BaseException):
    """Not an Exception, which a library might swallow."""


class Rounds(SchedulerPlugin):
    """Counts the graphs that reach the scheduler, and can kill a worker of this cluster at one of them."""

    count, fatal_round, victim = 0, None, None

    def update_graph(self, *_: object, **__: object) -> None:
        self.count += 1
        if self.count == self.fatal_round:
            os.kill(self.victim, signal.SIGKILL)


class Track:
    """A data set persisted on the workers, from files that they can read again."""

    def __init__(self, client: Client, rounds: Rounds, stem: Path, optimum: float) -> None:
        self.client, self.rounds, self.optimum = client, rounds, optimum
        paths = [f"{stem}-X.npy", f"{stem}-y.npy"]
        self.arrays = [np.load(path, mmap_mode="r") for path in paths]
        self.X, self.y = dask.persist(*map(_in_pieces, paths))
        wait([self.X, self.y])

    def time(self, name: str, fit: Callable[[], np.ndarray], cap: float = 0) -> Fit:
        self.rounds.count, sent, start = 0, _loopback_bytes(), time.perf_counter()
        try:
            signal.setitimer(signal.ITIMER_REAL, cap)
            weights = fit()
            signal.setitimer(signal.ITIMER_REAL, 0)
        except CutOff:
            weights = None
        figures = time.perf_counter() - start, self.rounds.count, _loopback_bytes() - sent
        if weights is None:
            return Fit(name, *figures, None)
        return Fit(name, *figures, objective("logistic", C, *self.arrays, weights) / self.optimum - 1)


def ours(track: Track, _cap: float) -> list[Fit]:
    from separatrix import LogisticRegression

    def fit() -> np.ndarray:
        return LogisticRegression(C=C, fit_intercept=False).fit(track.X, track.y).coef_

    # In the first fit, the workers also import and load what they need.
    whole = _quickest([track.time("separatrix", fit) for _ in range(2)])
    track.rounds.victim = next(iter(track.client.run(os.getpid).values()))
    track.rounds.fatal_round = whole.rounds // 2 + 1
    harmed = track.time("separatrix, a worker killed halfway", fit)
    track.rounds.fatal_round = None
    track.client.wait_for_workers(WORKERS, timeout=60)
    while any(nanny.process.status.name == "starting" for nanny in track.client.cluster.workers.values()):
        time.sleep(0.1)  # Dask cannot close a worker that it is still restarting.
    return [whole, harmed]


def peer(track: Track, cap: float) -> list[Fit]:
    """Return the quickest fit that passes, or failing that, one that was cut off."""
    from dask_ml.linear_model import LogisticRegression

    def attempt(solver: str, tol: float, cap: float, max_iter: int = 100_000) -> Fit:
        # Its standardising would change the penalty, and so the objective.
        options = {"normalize": False} | ({"abstol": tol, "reltol": tol} if solver == "admm" else {})
        model = LogisticRegression(
            C=C, fit_intercept=False, solver=solver, tol=tol, max_iter=max_iter, solver_kwargs=options
        )
        return track.time(f"dask-ml, {solver}, tol={tol:g}", lambda: model.fit(track.X, track.y).coef_, cap)

    attempt("lbfgs", 1, 0, max_iter=1)  # The workers import what they need.
    best = None
    for solver, tol in FIRST_TOLERANCES.items():
        attempts = []
        while tol is not None:
            fit = attempt(solver, tol, cap)
            attempts.append(Attempt(tol, fit.seconds, fit.excess))
            if fit.passes:
                best, cap, setting = fit, fit.seconds, (solver, tol)
            tol = None if _is_hopeless(attempts) else next_tol(attempts, QUALITY, cap)
    if best is None:
        return [replace(fit, name="dask-ml, where no solver gets there", seconds=cap, excess=None)]
    return [_quickest([best, attempt(*setting, 0)])]


def _is_hopeless(attempts: list[Attempt]) -> bool:
    """The solver's first fit was cut off, or a far tighter tolerance left it as far from the optimum."""
    first, last = attempts[0], attempts[-1]
    if first.excess is None or last.excess is None:
        return first.excess is None
    return last.tol < first.tol / 30 and last.excess > max(QUALITY, 0.99 * first.excess)


def _quickest(fits: list[Fit]) -> Fit:
    return min(fits, key=lambda fit: fit.seconds)


def _in_pieces(path: str) -> da.Array:
    whole = np.load(path, mmap_mode="r")
    read = dask.delayed(lambda start, stop: np.array(np.load(path, mmap_mode="r")[start:stop]))
    cuts = pairwise(len(whole) * i // PIECES for i in range(PIECES + 1))
    return da.concatenate([da.from_delayed(read(a, b), whole[a:b].shape, whole.dtype) for a, b in cuts])


def _loopback_bytes() -> int:
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def _cut_off(*_: object) -> None:
    raise CutOff


def main(folder: Path, library: str, cap: float) -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, _cut_off)
    optima, fits, rounds = pickle.loads((folder / "optima").read_bytes()), {}, Rounds()
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        LocalCluster(
            n_workers=WORKERS, threads_per_worker=1, silence_logs=logging.CRITICAL, **loopback
        ) as cluster,
        Client(cluster) as client,
    ):
        cluster.scheduler.add_plugin(rounds)
        for data, optimum in optima.items():
            track = Track(client, rounds, folder / data, optimum)
            fits[data] = [vars(fit) for fit in (ours if library == "separatrix" else peer)(track, cap)]
    (folder / library).write_bytes(pickle.dumps(fits))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
