"""Made-up rows, so that a picture of an algorithm needs no file."""

import numpy as np
import polars as pl

TOY_TARGET = "y"


def toy_table(shape: str, rows: int, seed: int) -> pl.DataFrame:
    """Make up rows: classes "apart" or "overlapping", classes along a "curve", or a quantity on a "wave"."""
    rng = np.random.default_rng(seed)
    if shape == "wave":
        x = rng.permutation(np.linspace(0, 6, rows))
        return pl.DataFrame({"x": x, TOY_TARGET: x / 2 + np.sin(x) / 5 + rng.normal(0, 0.4, rows)})
    X = rng.uniform(-3, 3, (4 * rows, 2))
    heights = X[:, 1] - (0.35 * X[:, 0] ** 2 - 1 if shape == "curve" else 0.8 - 0.7 * X[:, 0])
    kept = np.flatnonzero(np.abs(heights) > (0.25 if shape == "apart" else 0))[:rows]
    noise = rng.normal(0, 0 if shape == "apart" else 0.8, len(kept))
    labels = np.where(heights[kept] + noise > 0, "positive", "negative")
    return pl.DataFrame({"x₁": X[kept, 0], "x₂": X[kept, 1], TOY_TARGET: labels})
