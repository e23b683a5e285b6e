"""The limits on memory, start-up and growth that separatrix sets itself."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from scipy import sparse

from benchmarks.cases import CASES
from benchmarks.entrants import OURS
from benchmarks.entrants.ours import WITH_INTERCEPT
from benchmarks.machine import Machine
from benchmarks.markdown import duration, megabytes, table
from benchmarks.predict_process import predict_seconds
from benchmarks.runner import Runner
from benchmarks.stopwatch import CAREFULLY, ONCE, Repeats, Timing
from benchmarks.tasks import Fit

INPUT_SHARE, FIXED_BYTES = 0.25, 200e6
FIRST_FIT_SECONDS = 5
PREDICT_SHARE = 0.5
TENFOLD_GROWTH = 12

# Quick fits, so that the wait is the compiler's, which between them take each kind of data and loss.
FIRST_FITS = [
    *(CASES[case] for case in ("6a", "6b", "7", "8a", "8b", "9c", "9d")),
    Fit("ijcnn1", "hinge", C=1),
    Fit("a9a", "hinge", C=1),
]
GROWING_CASES = ("1", "2", "5b", "7", "8b")


class FitFailedError(Exception):
    """A fit gave no answer, so there is nothing to hold against its budget."""


@dataclass(frozen=True)
class Check:
    budget: str
    work: str
    measured: float
    limit: float
    show: Callable[[float], str]

    @property
    def holds(self) -> bool:
        return self.measured <= self.limit


def memory(machine: Machine) -> Iterator[Check]:
    for task in (task for task in CASES.values() if isinstance(task, Fit)):
        X, y = task.load()
        input_bytes = X.data.nbytes + X.indices.nbytes + X.indptr.nbytes if sparse.issparse(X) else X.nbytes
        model_bytes = 8 * X.shape[1] * (1 if y.max() == 1 else int(y.max()) + 1)
        limit = INPUT_SHARE * input_bytes + model_bytes + FIXED_BYTES
        yield Check("extra memory", str(task), _warm_fit(machine, task, ONCE).extra_bytes, limit, megabytes)


def start_up(machine: Machine) -> Iterator[Check]:
    for task in FIRST_FITS:
        with (
            machine.turn(),
            tempfile.TemporaryDirectory() as folder,
            Runner(machine, OURS, task, NUMBA_CACHE_DIR=folder) as runner,
        ):
            first = _fit(runner, task, ONCE)
            compiled = _files(folder)
            _fit(runner, task, ONCE)
            recompiled = _files(folder) - compiled
        yield Check("first fit ever", str(task), first.seconds, FIRST_FIT_SECONDS, duration)
        yield Check("files compiled by a second process", str(task), len(recompiled), 0, str)


def predict(machine: Machine) -> Iterator[Check]:
    with machine.turn():
        ours, theirs = predict_seconds(machine)
    work = f"a small CSV file; a scikit-learn pipeline takes {duration(theirs)}"
    yield Check("`separatrix predict`", work, ours, PREDICT_SHARE * theirs, duration)


def growth(machine: Machine) -> Iterator[Check]:
    for task in (CASES[case] for case in GROWING_CASES):
        tenth = _warm_fit(machine, replace(task, dataset=f"{task.dataset}-tenth"), CAREFULLY)
        whole = _warm_fit(machine, task, CAREFULLY)
        ratios = {"time": whole.seconds / tenth.seconds, "memory": whole.extra_bytes / tenth.extra_bytes}
        for name, ratio in ratios.items():
            yield Check(f"{name} for 10× the rows", str(task), ratio, TENFOLD_GROWTH, "{:.1f}×".format)


BUDGETS = {"memory": memory, "start-up": start_up, "predict": predict, "growth": growth}


def report(checks: list[Check]) -> str:
    rows = [
        [each.budget, each.work, each.show(each.measured), each.show(each.limit), _verdict(each)]
        for each in checks
    ]
    return table(["Budget", "Work", "Measured", "Limit", "Holds"], rows)


def _verdict(check: Check) -> str:
    return "yes" if check.holds else "**no**"


def _warm_fit(machine: Machine, task: Fit, repeats: Repeats) -> Timing:
    with machine.turn(), Runner(machine, OURS, task) as runner:
        _fit(runner, task, ONCE)  # fills the kernel cache, so that the compiler's memory is not counted
        return _fit(runner, task, repeats)


def _fit(runner: Runner, task: Fit, repeats: Repeats) -> Timing:
    timing = runner.time(WITH_INTERCEPT, repeats)
    if timing.score is None:
        raise FitFailedError(f"{task}: {timing.error or 'cut off'}")
    return timing


def _files(folder: str) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in Path(folder).rglob("*") if path.is_file()}
