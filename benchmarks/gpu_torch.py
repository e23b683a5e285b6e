"""The peer on the GPU: `torch.optim.LBFGS`, with gradients by hand or by autograd."""

import contextlib
import time
from typing import NamedTuple

import torch
from torch.nn import functional


class Settings(NamedTuple):
    dtype: str
    history: int
    standardise: bool = True  # A change of variables. The objective stays the same.
    wolfe: bool = True
    autograd: bool = False

    def __str__(self) -> str:
        flags = [name for name in ("standardise", "wolfe", "autograd") if getattr(self, name)]
        return " ".join([self.dtype, f"history={self.history}", *flags])


class Point(NamedTuple):
    """A model that the run tried, and how long it took to get there."""

    seconds: float
    weights: torch.Tensor
    bias: torch.Tensor


class _OutOfTimeError(Exception):
    pass


def run(loss: str, X: torch.Tensor, y: torch.Tensor, settings: Settings, seconds: float) -> list[Point]:
    """Run until progress or time ends. X has the settings' type already, which costs the peer nothing."""
    torch.cuda.synchronize()
    start, (n_rows, n_columns) = time.perf_counter(), X.shape
    centre, scales = X.new_zeros(n_columns), X.new_ones(n_columns, 1)
    if settings.standardise:
        variance, centre = torch.var_mean(X, dim=0)
        scales = (variance[:, None] + 1 / n_rows).rsqrt()
    if loss == "softmax":
        targets = y if settings.autograd else functional.one_hot(y).to(X.dtype)
    else:
        targets = (y if loss == "ridge" else 2 * y - 1).to(X.dtype)[:, None]
    plane = X.new_zeros(n_columns + 1, int(y.max()) + 1 if loss == "softmax" else 1)
    plane.requires_grad_(settings.autograd)
    tried: list[Point] = []

    def closure() -> torch.Tensor:
        weights = plane[:-1] * scales
        bias = plane[-1] - centre @ weights
        # The optimiser has just waited for the last value, so the card is idle.
        tried.append(Point(time.perf_counter() - start, weights.detach(), bias.detach()))
        if tried[-1].seconds > seconds:
            raise _OutOfTimeError
        losses, slopes = _terms(loss, torch.addmm(bias, X, weights), targets, settings.autograd)
        value = (losses.sum(dtype=torch.float64) + weights.square().sum() / 2) / n_rows
        if settings.autograd:
            plane.grad = None
            value.backward()
        else:
            total = slopes.sum(dim=0, keepdim=True)
            gradient = (torch.addmm(weights, X.T, slopes) - centre[:, None] * total) * scales
            plane.grad = torch.cat([gradient, total]) / n_rows
        return value.detach()

    optimiser = torch.optim.LBFGS(
        [plane],
        max_iter=10**6,
        tolerance_grad=0,
        tolerance_change=0,
        history_size=settings.history,
        line_search_fn="strong_wolfe" if settings.wolfe else None,
    )
    # With no tolerance, its line search ends by dividing by zero.
    with contextlib.suppress(_OutOfTimeError, ZeroDivisionError):
        optimiser.step(closure)
    return tried


def _terms(loss: str, scores: torch.Tensor, targets: torch.Tensor, autograd: bool) -> tuple:
    """Return the losses, and their slopes unless autograd will find those."""
    if loss == "softmax":
        if autograd:
            return functional.cross_entropy(scores, targets, reduction="none"), None
        logs = scores.log_softmax(dim=1)
        return -logs * targets, logs.exp() - targets
    if loss == "ridge":
        residuals = scores - targets
        return residuals.square() / 2, residuals
    if loss == "logistic":
        deficits = -targets * scores
        return functional.softplus(deficits), None if autograd else -targets * deficits.sigmoid()
    shortfall = (1 - targets * scores).relu()
    return shortfall.square(), None if autograd else -2 * targets * shortfall
