"""The tasks with one right answer. separatrix and scikit-learn run them through the same lines."""

from collections.abc import Callable
from typing import Any

from benchmarks.entrants.base import Run
from benchmarks.tasks_exact import Exact, FewestErrors, PerceptronPasses


def prepare_ours(task: Exact, data: Any) -> Run:
    if isinstance(task, FewestErrors):
        from separatrix import MinErrorClassifier

        def search(tol: None, **_: Any) -> Any:
            model = MinErrorClassifier().fit(*data)
            return lambda: (model.coef_, model.intercept_)

        return search

    from separatrix import MultinomialNB, Perceptron

    return _run(task, data, Perceptron, MultinomialNB)


def prepare_scikit_learn(task: Exact, data: Any) -> Run:
    from sklearn.linear_model import Perceptron
    from sklearn.naive_bayes import MultinomialNB

    return _run(task, data, Perceptron, MultinomialNB)


def _run(task: Exact, data: Any, perceptron: Callable[..., Any], naive_bayes: Callable[..., Any]) -> Run:
    def fit(tol: None, **_: Any) -> Any:
        if isinstance(task, PerceptronPasses):
            model = perceptron(max_iter=task.passes, tol=None, shuffle=False, fit_intercept=False).fit(*data)
            return lambda: (model.coef_,)
        model = naive_bayes().fit(*data)
        return lambda: (model.feature_log_prob_,)

    return fit
