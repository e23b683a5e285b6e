"""The data of the race on the GPU, and the objective that judges it: in float64, with no entrant's code."""

from typing import Any

from benchmarks import datasets

LOSSES = ("logistic", "softmax", "squared_hinge", "ridge")
DATA = ("fashion", "2000000x500", "500000x2000")
_BLOCK_ROWS = 100_000


def load(name: str, dtype: str) -> tuple[Any, dict[str, Any]]:
    """Return X and the y of each loss, all on the card."""
    import cupy

    if name != "fashion":
        return synthetic(*map(int, name.split("x")), dtype)
    X, labels = datasets.load("fashion")
    labels = cupy.asarray(labels)
    is_shirt = (labels == 6).astype(int)
    return cupy.asarray(X, dtype), dict(
        zip(LOSSES, (is_shirt, labels, is_shirt, 2.0 * is_shirt - 1), strict=True)
    )


def synthetic(n_rows: int, n_columns: int, dtype: str) -> tuple[Any, dict[str, Any]]:
    """Normal columns whose principal variances fall as 1/k, in units from 0.1 to 100, and off centre."""
    import cupy

    random = cupy.random.RandomState(0)
    rotation = cupy.linalg.qr(random.standard_normal((n_columns, n_columns)))[0]
    mixing = rotation / cupy.sqrt(cupy.arange(1, n_columns + 1))[:, None]
    mixing /= cupy.linalg.norm(mixing, axis=0)
    units, centre = 10 ** random.uniform(-1, 2, n_columns), random.standard_normal(n_columns)
    planes = random.standard_normal((n_columns, 10)) * 2 / n_columns**0.5
    X, scores = cupy.empty((n_rows, n_columns), dtype), cupy.empty((n_rows, 10))
    for start in range(0, n_rows, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        standard = random.standard_normal(X[rows].shape) @ mixing
        X[rows], scores[rows] = (standard + centre) * units, standard @ planes
    noisy = scores + random.gumbel(size=scores.shape)
    binary = (noisy[:, 1] > noisy[:, 0]).astype(int)
    return X, dict(zip(LOSSES, (binary, noisy.argmax(axis=1), binary, noisy[:, 0].copy()), strict=True))


def objective(loss: str, X: Any, y: Any, weights: Any, bias: Any) -> float:
    """Return ‖w‖² / 2 + the summed loss, for PyTorch tensors. `weights` has a column per plane."""
    import torch

    weights, total = weights.double(), 0.0
    for block, targets in zip(X.split(10 * _BLOCK_ROWS), y.split(10 * _BLOCK_ROWS), strict=True):
        scores = block.double() @ weights + bias.double()
        if loss == "softmax":
            losses = scores.logsumexp(1) - scores.gather(1, targets[:, None])[:, 0]
        elif loss == "ridge":
            losses = (scores[:, 0] - targets) ** 2 / 2
        else:
            margins = (2 * targets - 1) * scores[:, 0]
            is_logistic = loss == "logistic"
            losses = torch.logaddexp(0 * margins, -margins) if is_logistic else (1 - margins).relu() ** 2
        total += float(losses.sum())
    return total + float((weights**2).sum()) / 2
