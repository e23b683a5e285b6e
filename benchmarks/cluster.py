"""Race dask-ml on a local cluster: python -m benchmarks.cluster [--write]

Each library runs in its own interpreter, on a cluster of the same size, with the same rows already
persisted. The fit is logistic regression with no intercept, as dask-ml penalises its own.
"""

import argparse
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import datasets, markdown
from benchmarks.cluster_fits import PIECES, WORKERS, C, Fit
from benchmarks.machine import REPOSITORY, child_environment, hardware
from benchmarks.objective import objective
from separatrix import LogisticRegression

PAGE = REPOSITORY / "docs" / "cluster.md"
HEADER = ["Data", "Fit", "Time", "Rounds", "Traffic", "Above the optimum", "Times as fast"]


def optimum(X: np.ndarray, y: np.ndarray) -> float:
    """Return the best known objective, that of a tight fit in memory. A better fit would show as negative."""
    return objective(
        "logistic", C, X, y, LogisticRegression(C=C, fit_intercept=False, tol=1e-12).fit(X, y).coef_
    )


def fits(python: str, library: str, folder: Path, cap: float) -> dict[str, list[Fit]]:
    command = [python, "-m", "benchmarks.cluster_fits", str(folder), library, str(cap)]
    with subprocess.Popen(
        command, cwd=REPOSITORY, env=child_environment(PYTHONWARNINGS="ignore"), process_group=0
    ) as child:
        try:
            if child.wait():
                sys.exit(f"{library} failed. Is it installed for {python}?")
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)  # the group, which holds its workers
    found = pickle.loads((folder / library).read_bytes())
    return {data: [Fit(**fit) for fit in found[data]] for data in found}


def row(fit: Fit, rival: Fit) -> list[str]:
    if fit.excess is None:
        return [fit.name, f"over {markdown.duration(fit.seconds)}", "", "", "", ""]
    ratio = f"{'' if rival.passes else 'over '}{rival.seconds / fit.seconds:.1f}"
    verdict = "" if fit is rival else ratio if fit.passes else "misses the optimum"
    traffic = f"{fit.bytes / 1e6:.1f} MB"
    return [fit.name, markdown.duration(fit.seconds), str(fit.rounds), traffic, f"{fit.excess:.0e}", verdict]


def race(names: list[str], folder: Path, cap: float) -> list[list[str]]:
    optima, titles = {}, {}
    for data in names:
        X, y = datasets.load(data)
        np.save(folder / f"{data}-X.npy", X)
        np.save(folder / f"{data}-y.npy", y)
        optima[data] = optimum(X, y)
        titles[data] = f"{data}, {X.shape[0]:,} × {X.shape[1]}, {markdown.megabytes(X.nbytes)}"
    (folder / "optima").write_bytes(pickle.dumps(optima))
    ours = fits(sys.executable, "separatrix", folder, cap)
    theirs = fits(os.environ.get("SEPARATRIX_PEERS_PYTHON", sys.executable), "dask-ml", folder, cap)
    return [
        ["" if i else titles[data], *row(fit, theirs[data][0])]
        for data in names
        for i, fit in enumerate(ours[data] + theirs[data])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["ijcnn1", "kddcup99"], help="dense, with two classes")
    parser.add_argument("--cap", type=float, default=15, help="seconds that a fit by dask-ml may take")
    parser.add_argument("--write", action="store_true", help=f"put the table in docs/{PAGE.name}")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            rows = race(options.data, Path(folder), options.cap)
    except datasets.MissingDataError as error:
        sys.exit(str(error))
    setting = f"{WORKERS} workers of one thread, {PIECES} pieces, C={C:g}. {hardware()}."
    text = f"{markdown.table(HEADER, rows)}\n\n{setting}"
    print(text)
    if options.write:
        markdown.replace_section(PAGE, "cluster", text)


if __name__ == "__main__":
    main()
