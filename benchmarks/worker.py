"""The child process that runs one entrant on one task, in the entrant's own interpreter.

It loads the input once, then forks for each request. So a cut-off costs no reload, and no run warms
up the next. Requests and replies are pickles on stdin and stdout.
"""

import os
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from benchmarks.entrants import ENTRANTS
from benchmarks.entrants.base import Run, Solver
from benchmarks.stopwatch import Repeats, Timing, measure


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
        solver, tol, repeats, cap = pickle.load(sys.stdin.buffer)
        if os.fork() == 0:
            send(replies, _attempt(run, partial(task.score, data), solver, tol, repeats, cap))
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        if status == -signal.SIGALRM:
            send(replies, Timing(cap))
        elif status:
            send(replies, Timing(0, error=f"crashed with status {status}"))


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
