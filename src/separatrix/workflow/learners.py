"""The learners that `train` offers, and the estimator behind each for classes and for a quantity."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import separatrix as sx  # Its names load on first use, so only the chosen estimator is imported.
from separatrix.core.errors import InputError
from separatrix.core.types import Data
from separatrix.discrete.rule_search import KINDS
from separatrix.features.bends import BendFeature
from separatrix.features.dates import DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.io.notes import quoted
from separatrix.model.classes import Classes
from separatrix.model.inputs import Inputs
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.quantity import Quantity
from separatrix.model.table_inputs import TableInputs
from separatrix.workflow.settings import Settings
from separatrix.workflow.task import CLASSIFICATION, REGRESSION
from separatrix.workflow.time_budget import USUAL_SECONDS

USUAL_TERMS = 3


@dataclass(frozen=True, eq=False)
class Problem:
    """What an estimator is about to be fitted on."""

    inputs: Inputs
    X: Data
    rows: int  # Those that have weight.
    deviation: float  # What the target was divided by.
    positive: int  # The class that a rule describes.
    seconds: Callable[[float], float]  # This fit's part of the command's time limit.


@dataclass(frozen=True)
class Learner:
    title: str
    build: Callable[[Settings, Problem], Any]
    has_mean_loss: bool = False  # Other learners set their penalty against a sum over the rows.
    shrinks_weights: bool = True
    # Such a search weighs mistakes by their costs itself, so it needs no threshold.
    counts_errors: bool = False
    needs_two_classes: bool = False


def _logistic(settings: Settings, problem: Problem) -> Any:
    settings.switch("probabilities")  # It always has them.
    penalty = settings.choice("penalty", "l2", "l1", "elastic-net", "none")
    if penalty == "none":
        return sx.LogisticRegression(penalty=None)
    l1_ratio = settings.number("l1_ratio", 0.5) if penalty == "elastic-net" else float(penalty == "l1")
    return sx.LogisticRegression(C=settings.penalty("C", 1), l1_ratio=l1_ratio)


def _svm(settings: Settings, problem: Problem) -> Any:
    svm = sx.LinearSVC(C=settings.penalty("C", 1), probability=settings.switch("probabilities"))
    if settings.choice("multi_class", "ovr", "crammer-singer") != "ovr":
        return svm.set_params(multi_class="crammer_singer")
    penalty = settings.choice("penalty", "l2", "l1")
    loss = settings.choice("loss", "squared-hinge", *(["hinge"] if penalty == "l2" else []))
    return svm.set_params(penalty=penalty, loss=loss.replace("-", "_"))


def _perceptron(settings: Settings, problem: Problem) -> Any:
    # The last plane is a matter of luck unless the classes are separable, and then it is the pocket's too.
    variant = settings.choice("variant", "pocket", "averaged", "plain")
    return sx.Perceptron(
        pocket=variant == "pocket",
        average=variant == "averaged",
        probability=settings.switch("probabilities"),
    )


def _naive_bayes(settings: Settings, problem: Problem) -> Any:
    settings.switch("probabilities")  # It always has them.
    if isinstance(problem.inputs, TableInputs):
        return _mixed_bayes(problem.inputs, settings)
    if not isinstance(problem.inputs, LibsvmInputs):
        return sx.PooledGaussianNB()
    # Counts of words are never negative, and most are zero. Anything else is taken for measurements.
    X = problem.X
    if X.data.min(initial=0) >= 0 and 2 * X.count_nonzero() <= X.shape[0] * X.shape[1]:
        return sx.MultinomialNB(alpha=settings.penalty("alpha", 1))
    return sx.PooledGaussianNB()


def _mixed_bayes(inputs: TableInputs, settings: Settings) -> Any:
    """A number is Gaussian. Its flag for an empty cell, each category and each text is a group of its own."""
    from separatrix.estimators.mixed_bayes import MixedNB

    numbers, groups, end = [], [], 0
    for feature in inputs.features:
        start, end = end, end + feature.width
        if isinstance(feature, BendFeature | ProductFeature):
            raise InputError(
                "Naive Bayes takes each column for separate evidence, and bends and products would count it "
                "twice. Leave out --bends, --degree and --interact, or choose another learner."
            )
        if isinstance(feature, NumberFeature | DateFeature | FunctionFeature):
            numbers.append(start)
            start += 1
        if start < end:
            groups.append(range(start, end))
    if not numbers and len(groups) == 1 and end > 1:
        return sx.MultinomialNB(alpha=settings.penalty("alpha", 1))
    return MixedNB(numbers, groups=groups, alpha=settings.penalty("alpha", 1))


def _ridge_classifier(settings: Settings, problem: Problem) -> Any:
    return sx.RidgeClassifier(alpha=settings.penalty("alpha", 1))


def _random(settings: Settings, problem: Problem) -> Any:
    return sx.RandomLinearClassifier(k=settings.count("k", 1000))


def _min_error(settings: Settings, problem: Problem) -> Any:
    return sx.MinErrorClassifier(time_limit=problem.seconds(settings.number("time_limit", USUAL_SECONDS)))


def _rule(settings: Settings, problem: Problem) -> Any:
    return sx.RuleClassifier(
        settings.choice("kind", *KINDS),
        settings.count("max_terms", USUAL_TERMS),
        negations=settings.switch("negations"),
        time_limit=problem.seconds(settings.number("time_limit", USUAL_SECONDS)),
        pos_label=problem.positive,
    )


def _exact_search(title: str, build: Callable[[Settings, Problem], Any]) -> Learner:
    return Learner(title, build, shrinks_weights=False, counts_errors=True, needs_two_classes=True)


def _least_squares(settings: Settings, problem: Problem) -> Any:
    return sx.LinearRegression()


def _ridge(settings: Settings, problem: Problem) -> Any:
    return sx.Ridge(alpha=settings.penalty("alpha", 1))


def _lasso(settings: Settings, problem: Problem) -> Any:
    return sx.Lasso(alpha=_mean_loss_alpha(settings, problem))


def _elastic_net(settings: Settings, problem: Problem) -> Any:
    return sx.ElasticNet(alpha=_mean_loss_alpha(settings, problem), l1_ratio=settings.number("l1_ratio", 0.5))


def _mean_loss_alpha(settings: Settings, problem: Problem) -> float:
    """Against a mean loss, 1 would zero every weight. 1 / rows is as strong as ridge's default."""
    return settings.penalty("alpha", 1 / problem.rows)


def _svr(settings: Settings, problem: Problem) -> Any:
    is_squared = settings.choice("loss", "absolute", "squared") == "squared"
    return sx.LinearSVR(
        C=settings.penalty("C", 1),
        epsilon=settings.number("epsilon", 0) / problem.deviation,
        loss="squared_epsilon_insensitive" if is_squared else "epsilon_insensitive",
    )


LEAST_SQUARES = Learner("Least squares", _least_squares)
RULE = _exact_search("Rule", _rule)
_RIDGE_CLASSIFIER = Learner("Ridge classifier", _ridge_classifier)

LEARNERS = {
    "logistic": {CLASSIFICATION: Learner("Logistic regression", _logistic)},
    "svm": {
        CLASSIFICATION: Learner("Support vector machine", _svm),
        REGRESSION: Learner("Support vector regression", _svr),
    },
    "perceptron": {CLASSIFICATION: Learner("Perceptron", _perceptron, shrinks_weights=False)},
    "naive-bayes": {CLASSIFICATION: Learner("Naive Bayes", _naive_bayes, shrinks_weights=False)},
    "least-squares": {CLASSIFICATION: _RIDGE_CLASSIFIER, REGRESSION: LEAST_SQUARES},
    "ridge": {CLASSIFICATION: _RIDGE_CLASSIFIER, REGRESSION: Learner("Ridge regression", _ridge)},
    "lasso": {REGRESSION: Learner("Lasso", _lasso, has_mean_loss=True)},
    "elastic-net": {REGRESSION: Learner("Elastic net", _elastic_net, has_mean_loss=True)},
    "rule": {CLASSIFICATION: RULE},
    "min-error": {CLASSIFICATION: _exact_search("Plane of fewest errors", _min_error)},
    "random": {
        CLASSIFICATION: Learner("Best of random planes", _random, shrinks_weights=False, counts_errors=True)
    },
}
DEFAULT_LEARNERS = {CLASSIFICATION: "logistic", REGRESSION: "ridge"}


def distinct_learners(task: str) -> list[str]:
    """Return a name for each learner of a task, the default first."""
    names = [DEFAULT_LEARNERS[task], *(name for name in LEARNERS if task in LEARNERS[name])]
    by_learner = {LEARNERS[name][task]: name for name in names}
    return list(by_learner.values())


def check_learner(learner: str | None) -> None:
    if learner not in (None, *LEARNERS):
        raise InputError(f"There is no learner {quoted(learner)}. Choose from {', '.join(LEARNERS)}.")


def find_learner(name: str, output: Classes | Quantity) -> Learner:
    by_task = LEARNERS[name]
    if learner := by_task.get(output.task):
        if learner.needs_two_classes and isinstance(output, Classes) and len(output.labels) > 2:
            raise InputError(
                f"The {name} learner tells two classes apart, but column {quoted(output.column)} has "
                f"{len(output.labels):,}. Merge the labels into two, or choose another learner."
            )
        return learner
    (its_task,) = by_task
    suitable = ", ".join(other for other in LEARNERS if output.task in LEARNERS[other])
    holds = "classes" if output.task == CLASSIFICATION else "a quantity"
    raise InputError(
        f"The {name} learner is for {its_task}, but column {quoted(output.column)} is read as {holds}. "
        f"Choose from {suitable}; or pass --task {its_task}."
    )
