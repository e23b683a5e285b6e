"""The child process that runs one entrant on one task, in the entrant's own interpreter.

It loads the input once, then forks for each request. So a cut-off costs no reload, and no run warms
up the next. Requests and replies are pickles on stdin and stdout.
"""

import os
import pickle
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from multiprocessing import Pipe
from typing import BinaryIO

from benchmarks.entrants import ENTRANTS
from benchmarks.entrants.base import Run, Solver
from benchmarks.stopwatch import Repeats, Timing, busy_seconds, measure


def send(stream: BinaryIO, message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # some peers print from C
    warnings.simplefilter("ignore")  # the score says whether a run converged
    name, task = pickle.load(sys.stdin.buffer)
    data = task.load()
    run = ENTRANTS[name].prepare(task, data)
    while sys.stdin.buffer.peek(1):
        request = pickle.load(sys.stdin.buffer)
        cap = request[-1]
        send(replies, _in_a_fork(partial(_attempt, run, partial(task.score, data), *request), cap))


def _in_a_fork(attempt: Callable[[], Timing], cap: float) -> Timing:
    reader, writer = Pipe(duplex=False)
    start, busy = time.perf_counter(), busy_seconds()
    if (child := os.fork()) == 0:
        writer.send(attempt())
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    others = busy_seconds() - busy - usage.ru_utime - usage.ru_stime
    disturbed = others > 0.05 + 0.15 * (time.perf_counter() - start)  # the system counts in coarse ticks
    code = os.waitstatus_to_exitcode(status)
    if code == -signal.SIGALRM:
        return Timing(cap, disturbed=disturbed)
    return (
        Timing(0, error=f"crashed with status {code}")
        if code
        else replace(reader.recv(), disturbed=disturbed)
    )


def _attempt(
    run: Run, score: Callable[[tuple], float], solver: Solver, tol: float | None, repeats: Repeats, cap: float
) -> Timing:
    try:
        if solver.one_thread:
            from threadpoolctl import threadpool_limits

            threadpool_limits(1)
        return measure(partial(run, tol, **solver.options), score, repeats, cap)
    except Exception as error:
        return Timing(0, error=traceback.format_exception_only(error)[0].splitlines()[0])


if __name__ == "__main__":
    serve()
