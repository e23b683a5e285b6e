"""Race PyTorch's L-BFGS on one card, at equal quality: `python -m benchmarks.gpu`. It needs CuPy and PyTorch.

The peer's run is not judged while it is timed. Afterwards it is given the time of the first model that it
tried within the bar, as if it had known when to stop.
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cupy
import numpy as np
import torch

import separatrix as sx
from benchmarks import gpu_problems, gpu_torch
from benchmarks.gpu_torch import Point, Settings

BAR = 1e-6
DTYPES = ("float32", "float64")
ESTIMATORS = {
    "logistic": sx.LogisticRegression,
    "softmax": sx.LogisticRegression,
    "squared_hinge": sx.LinearSVC,
    "ridge": sx.Ridge,
}
# Each is tried on the best settings so far.
CHANGES = [
    {},
    {"dtype": "float32"},
    {"history": 10},
    {"history": 100},
    {"wolfe": False},
    {"autograd": True},
    {"standardise": False},
]
Judge = Callable[[Any, Any], float]


def timed(fit: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        cupy.cuda.Device().synchronize()
        start, model = time.perf_counter(), fit()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), model


def value_of(judge: Judge, model: Any) -> float:
    parts = np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_)
    return judge(*(torch.tensor(part.copy(), device="cuda") for part in parts))


def first_within(points: list[Point], judge: Judge, bar: float) -> tuple[float, float]:
    """Return when a run first came under the bar, and the least objective that was seen in it."""
    stride = max(1, math.isqrt(len(points)))
    marks = [*range(0, len(points), stride), len(points) - 1]
    values = {at: judge(*points[at][1:]) for at in marks}
    least = min(value for value in values.values() if not math.isnan(value))
    for mark in marks:
        if values[mark] <= bar:
            earlier = points[max(0, mark - stride) : mark + 1]
            return next(point.seconds for point in earlier if judge(*point[1:]) <= bar), least
    return math.inf, least


def best_of_peer(loss: str, X: dict, y: Any, judge: Judge, best: float, cap: float) -> tuple:
    """Return the peer's least time, its settings, and the least objective known after its runs."""
    chosen, record = Settings("float64", 30), (math.inf, math.inf)
    for change in CHANGES:
        settings = chosen._replace(**change)
        run = partial(gpu_torch.run, loss, X[settings.dtype], y, settings)
        run(0.03)  # Loads its kernels.
        # A run is stopped once it cannot win. The first ones are tried briefly too, as they may be quick.
        for limit in [record[0]] if record[0] < math.inf else [cap / 8, cap]:
            seconds, least = first_within(run(limit), judge, best * (1 + BAR))
            if seconds < math.inf:
                break
        print(f"    {settings}: {seconds:.3f} s, {least / best - 1:.0e} above", flush=True)
        if (seconds, least) < record:
            chosen, record = settings, (seconds, least)
        best = min(best, least)
    return record[0], chosen, best


def race(name: str, losses: list[str], cap: float) -> Iterator[str]:
    # Both types hold the same numbers, so they have one optimum, and the peer may take either.
    single, targets = gpu_problems.load(name, "float32")
    X = {dtype: single.astype(dtype, copy=False) for dtype in DTYPES}
    tensors = {dtype: torch.from_dlpack(X[dtype]) for dtype in DTYPES}
    on_host = single.get()
    for loss in losses:
        print(name, loss, flush=True)
        kind, y, host_y = ESTIMATORS[loss], targets[loss], targets[loss].get()
        judge = partial(gpu_problems.objective, loss, tensors["float64"], torch.from_dlpack(y))
        kind().fit(on_host[:5000], host_y[:5000])  # Compiles.
        fits = [timed(partial(kind().fit, X[dtype], y), 5) for dtype in DTYPES]
        fits += [timed(partial(kind(device=where).fit, on_host, host_y), 1) for where in ("cuda", "cpu")]
        values = [value_of(judge, model) for _, model in fits]
        best = min(*values, value_of(judge, kind(tol=1e-10).fit(X["float64"], y)))
        peer, settings, best = best_of_peer(loss, tensors, torch.from_dlpack(y), judge, best, cap)
        excess, bound = max(values) / best - 1, "" if peer < math.inf else "over "
        ratios = bound + ", ".join(f"{min(peer, cap) / seconds:.1f}×" for seconds, _ in fits[:2])
        cells = [name, loss, *(f"{seconds:.3f}" for seconds, _ in fits), f"{excess:.0e}"]
        cells += [f"{bound}{min(peer, cap):.2f}", str(settings), ratios if excess <= BAR else "we missed"]
        print(line := f"| {' | '.join(cells)} |", flush=True)
        yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=gpu_problems.DATA, help="fashion, or ROWSxCOLUMNS")
    parser.add_argument("--losses", nargs="+", default=gpu_problems.LOSSES, choices=gpu_problems.LOSSES)
    parser.add_argument("--cap", type=float, default=15, help="the most seconds for one run of the peer")
    options = parser.parse_args()
    lines = [line for name in options.data for line in race(name, options.losses, options.cap)]
    print(f"\n{torch.cuda.get_device_name()}, CuPy {cupy.__version__}, PyTorch {torch.__version__}\n")
    print("| Data | Loss | float32 | float64 | From host | CPU | Excess | PyTorch | Its settings | Ratios |")
    print("|---" * 10 + "|", *lines, sep="\n")


if __name__ == "__main__":
    main()
