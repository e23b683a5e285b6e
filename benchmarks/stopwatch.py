"""Time one piece of work, by one rule for every entrant."""

import os
import re
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LONGEST_FIT = 60.0


@dataclass(frozen=True)
class Repeats:
    """Repeat for `seconds` and at least `count` times, but start no repeat after `patience` seconds."""

    seconds: float = 0
    count: int = 1
    patience: float = 10

    def are_done(self, times: list[float]) -> bool:
        spent = sum(times)
        return spent >= self.patience or (spent >= self.seconds and len(times) >= self.count)


ONCE = Repeats()
ROUGHLY = Repeats(seconds=0.15)
CAREFULLY = Repeats(seconds=1.5, count=4)


@dataclass(frozen=True)
class Timing:
    """What came of running an entrant. One that was cut off has its cap as `seconds`, and no score."""

    seconds: float
    score: float | None = None
    first_seconds: float | None = None
    extra_bytes: int | None = None  # the first call's peak, above what the process held before it
    error: str | None = None
    disturbed: bool = False  # other processes were using the processor meanwhile


def measure(
    work: Callable[[], Callable[[], tuple]], score: Callable[[tuple], float], repeats: Repeats, cap: float
) -> Timing:
    """Return the fastest repeat and its answer's score. The first repeat is also the warm-up.

    A first call that outlasts `cap` ends this process with SIGALRM, which stops even compiled code.
    """
    Path("/proc/self/clear_refs").write_text("5")  # restarts the record of peak memory
    held = _peak_bytes()
    signal.setitimer(signal.ITIMER_REAL, cap)
    seconds, fastest = _timed(work)
    times, extra_bytes = [seconds], _peak_bytes() - held
    signal.setitimer(signal.ITIMER_REAL, 2 * (cap + repeats.patience))  # in case a repeat hangs
    while not repeats.are_done(times):
        seconds, answer = _timed(work)
        if seconds < min(times):
            fastest = answer
        times.append(seconds)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return Timing(min(times), score(fastest()), times[0], extra_bytes)


def busy_seconds() -> float:
    """Return the processor time that all processes together have used since boot."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def _timed(work: Callable[[], Callable[[], tuple]]) -> tuple[float, Callable[[], tuple]]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def _peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
