"""The objectives, written again with no help from the package, and their optima by CVXPY."""

import warnings

import cvxpy as cp
import numpy as np
from scipy import sparse
from scipy.special import logsumexp

import separatrix as sx

LOSSES = ["logistic", "squared_hinge", "hinge"]
TOL = {"logistic": 1e-6, "squared_hinge": 1e-6, "hinge": 1e-4}


def estimator(loss, **options):
    return sx.LogisticRegression(**options) if loss == "logistic" else sx.LinearSVC(loss=loss, **options)


def objective(loss, coef, intercept, X, y, C=1.0, weights=None, intercept_scaling=None):
    """Labels are 0 to K-1. C=inf means the loss alone."""
    scores = X @ coef.T + intercept
    if len(coef) > 1 and loss == "logistic":
        rows = logsumexp(scores - scores[np.arange(len(y)), y][:, None], axis=1)
    else:
        margins = scores * _signs(y, len(coef))
        hinge = np.maximum(0, 1 - margins)
        each = {"logistic": np.logaddexp(0, -margins), "squared_hinge": hinge**2, "hinge": hinge}
        rows = each[loss].sum(axis=1)
    total = rows.sum() if weights is None else weights @ rows
    if np.inf == C:
        return total
    bias = np.sum((intercept / intercept_scaling) ** 2) if intercept_scaling else 0
    return C * total + (np.sum(coef**2) + bias) / 2


def reached(loss, model, X, y, C=1.0, weights=None):
    return objective(loss, model.coef_, model.intercept_, X, y, C, weights, model.intercept_scaling)


def optimum(loss, X, y, C=1.0, weights=None, fit_intercept=True, intercept_scaling=None):
    """Return the objective at CVXPY's solution, which can only be at or above the true optimum."""
    dense = X.toarray() if sparse.issparse(X) else np.asarray(X, float)
    weights = np.ones(len(y)) if weights is None else weights
    n_planes = 1 if y.max() == 1 else y.max() + 1
    # Clarabel needs well-scaled columns too. This changes the variables, not the objective.
    centre = dense.mean(axis=0) * (fit_intercept and not intercept_scaling)
    scale = np.sqrt(((dense - centre) ** 2).mean(axis=0) + 1 / C / weights.sum()) + 1e-300
    W, b = cp.Variable((dense.shape[1], n_planes)), cp.Variable((1, n_planes))
    scores = sparse.csr_array((dense - centre) / scale) @ W + np.ones((len(y), 1)) @ b * fit_intercept
    margins = cp.multiply(_signs(y, n_planes), scores)
    if n_planes > 1 and loss == "logistic":
        rows = cp.log_sum_exp(scores, axis=1) - cp.sum(cp.multiply(np.eye(n_planes)[y], scores), axis=1)
    else:
        hinge = cp.pos(1 - margins)
        each = {"logistic": cp.logistic(-margins), "squared_hinge": cp.square(hinge), "hinge": hinge}
        rows = cp.sum(each[loss], axis=1)
    penalty = cp.sum_squares(cp.multiply(W, 1 / scale[:, None]))
    if intercept_scaling:
        penalty += cp.sum_squares(b / intercept_scaling)
    problem = cp.Problem(cp.Minimize(weights @ rows + penalty / (2 * C)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        problem.solve(cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-10, tol_feas=1e-10, accept_unknown=True)
    coef = W.value.T / scale
    intercept = b.value[0] * fit_intercept - coef @ centre
    return objective(loss, coef, intercept, dense, y, C, weights, intercept_scaling)


def _signs(y, n_planes):
    return np.where(y[:, None] == (np.arange(n_planes) if n_planes > 1 else 1), 1.0, -1.0)
