"""How the best of k random planes improves with k."""

from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import resample

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.estimators.inputs import checked_number
from separatrix.estimators.random_search import RandomLinearClassifier
from separatrix.plots.style import BLUE, GREY, axes, finished

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SEEDS, _MOST_STEPS = 1000, 300
_MOST_ROWS = 50_000  # They pin an error down to half a point.


def best_of_k(
    X: Any, y: Any, k: int = 1000, *, seeds: int = 20, seed: int = 0, ax: "Axes | None" = None
) -> "Axes":
    """Draw the training error of the best of 1 to `k` random planes: its median over seeds, and a band.

    The searches are those of `RandomLinearClassifier`, with a `random_state` that counts up from `seed`.
    """
    k, seeds = (int(checked_number(name, n, whole=True)) for name, n in (("k", k), ("seeds", seeds)))
    if k < 2 or seeds > _MOST_SEEDS:
        raise InputError(f"The curve needs a k of 2 or more, and at most {_MOST_SEEDS:,} seeds.")
    title = "The best of k random planes"
    if np.shape(X)[:1] == np.shape(y)[:1] > (_MOST_ROWS,):
        title += f", on {_MOST_ROWS:,} of {len(y):,} rows"
        X, y = resample(X, y, replace=False, n_samples=_MOST_ROWS, random_state=0)
    counts, errors = np.unique(np.geomspace(1, k, _MOST_STEPS).round().astype(int)), []
    for n in range(seeds):
        report(f"Search {n + 1} of {seeds}")
        errors.append(
            RandomLinearClassifier(k, random_state=(seed + n) % 2**32).fit(X, y).best_errors_[counts - 1]
        )
    low, median, high = np.quantile(errors, [0.1, 0.5, 0.9], axis=0)
    sizes = np.unique(y, return_counts=True)[1]

    ax = axes(ax)
    ax.step(counts, median, where="post", color=BLUE, linewidth=2, label=f"Median of {seeds:,} seeds")
    ax.fill_between(
        counts, low, high, step="post", color=BLUE, alpha=0.2, linewidth=0, label="Middle 80% of seeds"
    )
    ax.axhline(
        1 - sizes.max() / sizes.sum(), color=GREY, linestyle=":", label="Always answering the commonest class"
    )
    ax.set(xscale="log", xlim=(1, k), ylim=(0, None), title=title)
    ax.set(xlabel="k, the number of planes drawn", ylabel="Training error of the best")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter("{x:,.0f}" if k < 10 else "")
    ax.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")
    ax.legend(loc="best", frameon=False)
    return finished(ax)
