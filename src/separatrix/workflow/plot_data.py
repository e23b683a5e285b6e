"""What each picture of an algorithm needs, from a file or from made-up rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

import separatrix as sx
from separatrix.core.errors import InputError
from separatrix.core.types import Data, Labels
from separatrix.evaluation.curves import Curve
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import name_key
from separatrix.io.files import can_read_again
from separatrix.io.notes import did_you_mean, listed, note, quoted
from separatrix.model.model import Model
from separatrix.roles.columns import NumberColumn
from separatrix.workflow.examples import Examples
from separatrix.workflow.learning_curve import learning_curve_of
from separatrix.workflow.request import Request
from separatrix.workflow.target import ClassTarget
from separatrix.workflow.task import CLASSIFICATION
from separatrix.workflow.toys import TOY_TARGET, toy_table

_TOY_TEST_ROWS = 200
_WEAK_PENALTY = 1e4  # As C. It leaves a curve free to overfit, and still gives the fit an optimum.


@dataclass(frozen=True)
class Lesson:
    data: str | None
    target: str | None
    toy: tuple[str, int]  # The shape and the number of the rows to make up, if there is no data.
    columns: Sequence[str]
    ignore: Sequence[str]
    seed: int
    options: Mapping[str, Any]  # Of `Request`.

    def classifier(self, **training: Any) -> tuple[Model, Any, dict[str, Any]]:
        """Train on the chosen columns, or on all. Also return the rows, and the options that read them."""
        if self.data is not None and not self.columns:
            if not can_read_again(self.data):
                raise InputError(
                    "A pipe can be read only once. Name a file, or choose columns with --column."
                )
            model = sx.train(
                self.data, self.target, ignore=self.ignore, seed=self.seed, **self.options, **training
            )
            return model, self.data, dict(self.options)
        examples = self._classes()
        X, name = _number_columns(examples, self.columns, 2), examples.target.output.column
        rows = X.with_columns(pl.Series(name, _labels(examples)))
        return (
            sx.train(rows, name, task=CLASSIFICATION, number=X.columns, seed=self.seed, **training),
            rows,
            {},
        )

    def two_classes(self, positive: str | None) -> tuple[pl.DataFrame, Labels]:
        """Return two columns for a perceptron. A file's are standardised, as they are by `train`."""
        examples = self._classes()
        X, y = _complete_rows(_number_columns(examples, self.columns, 2), _labels(examples, positive))
        if (count := len(np.unique(y))) > 2:
            raise InputError(f"There are {count:,} classes. Set one against the rest with --positive.")
        if self.data is None:
            return X, y
        scales = NumberFeature.fit_each(X.columns, X.to_numpy().T)
        return pl.DataFrame(
            {f"{f.column}, standardised": (X[f.column] - f.mean) / f.deviation for f in scales}
        ), y

    def features(self) -> tuple[Data, Labels]:
        examples = self._classes()
        return _features(examples), examples.target.y

    def learning_curve(self, learner: str | None) -> Curve:
        return learning_curve_of(self._examples(), learner, self.seed)

    def overfitting(self) -> tuple[Any, pl.DataFrame, Labels, dict[str, Any]]:
        """Return an estimator that is free to overfit, X, y, and the axes' names with any test rows."""
        examples = self._examples()
        has_classes = isinstance(examples.target, ClassTarget)
        X, y = _complete_rows(_number_columns(examples, self.columns, 1 + has_classes), _labels(examples))
        more: dict[str, Any] = {"names": [*X.columns, examples.target.output.column]}
        if self.data is None:
            test = toy_table(self.toy[0], _TOY_TEST_ROWS, self.seed + 1)
            more["test"] = test[X.columns], test[TOY_TARGET].to_numpy()
        return sx.LogisticRegression(C=_WEAK_PENALTY) if has_classes else sx.LinearRegression(), X, y, more

    def _examples(self) -> Examples:
        # A column that is asked for stays, even if it alone tells the classes apart.
        numbers = self.columns if self.target else ()
        request = Request(seed=self.seed, number=numbers, ignore=self.ignore, **self.options)
        if self.data is not None:
            return request.read(self.data, self.target)[0]
        if self.target is not None:
            raise InputError("--target names a column of DATA. Name the file too, or leave out both.")
        return request.read(toy_table(*self.toy, self.seed), TOY_TARGET)[0]

    def _classes(self) -> Examples:
        examples = self._examples()
        if not isinstance(examples.target, ClassTarget):
            raise InputError(
                f"This picture needs classes, but column {quoted(examples.target.output.column)} is read as "
                f"a quantity. Choose another --target."
            )
        return examples


def _labels(examples: Examples, positive: str | None = None) -> Labels:
    """Return each row's label or quantity. With `positive`, all other classes become one."""
    target = examples.target
    if not isinstance(target, ClassTarget):
        return target.y
    labels = np.array(target.output.labels)
    if positive is None:
        return np.asarray(labels[target.y])
    chosen = target.output.index_of(positive, "--positive")
    return np.where(target.y == chosen, f"positive: {labels[chosen]}", "negative: the rest")


def _features(examples: Examples) -> Data:
    return examples.recipes[0].featurise(np.ones(len(examples.target.y), bool))[1]


def _number_columns(examples: Examples, wanted: Sequence[str], most: int) -> pl.DataFrame:
    """Return the wanted columns of numbers, or else the first few. NaN is an empty cell."""
    if examples.columns:
        numbers = {c.name: c.values for c in examples.columns if isinstance(c, NumberColumn)}
    else:
        X = sparse.csc_matrix(_features(examples)[:, :1000])
        names = [f"feature {k + 1}" for k in range(X.shape[1])]
        numbers = {n: X[:, k].toarray().ravel() for k, n in enumerate(names) if n in wanted or k <= most}
    spellings = {name_key(name): name for name in numbers}
    chosen = [name if name in numbers else spellings.get(name_key(name), name) for name in wanted]
    for name in chosen:
        if name not in numbers:
            advice = (
                did_you_mean(name, list(numbers)) or f"Choose from {listed(list(map(quoted, numbers)), 12)}."
            )
            raise InputError(f"--column: {quoted(name)} is not among the columns of numbers. {advice}")
    if not numbers:
        raise InputError("This picture needs columns of numbers, and the data has none.")
    if len(chosen) > most:
        raise InputError(f"--column is given {len(chosen)} times, but this picture has room for {most}.")
    if not chosen and len(numbers) > most:
        note(f"Drew {listed(list(map(quoted, numbers))[:most])}. Choose others with --column.")
    return pl.DataFrame({name: numbers[name] for name in chosen or list(numbers)[:most]})


def _complete_rows(X: pl.DataFrame, y: Labels) -> tuple[pl.DataFrame, Labels]:
    full = ~np.isnan(X.to_numpy()).any(axis=1)
    if not full.any():
        raise InputError("Every row has an empty cell in these columns. Choose others with --column.")
    if not full.all():
        note(f"Left out {np.count_nonzero(~full):,} of {len(full):,} rows for their empty cells.")
    return X.filter(full), y[full]
