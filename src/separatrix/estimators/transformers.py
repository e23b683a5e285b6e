"""`train`'s features of a table, as scikit-learn transformers."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from separatrix.core.errors import InputError
from separatrix.core.lazy_input import refuse_dask
from separatrix.core.types import Data, Labels
from separatrix.features.design import Design
from separatrix.features.functions import Function
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, read_table
from separatrix.roles.columns import Column, LeftOut, NumberColumn
from separatrix.roles.featuriser import Featuriser
from separatrix.roles.functions import function_column
from separatrix.roles.guess import ROLES, Names, Role, as_list, declared_roles, read_column, read_columns
from separatrix.roles.products import Interaction, find_products


class _TableTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The output is dense, or CSR if it is mostly zeros. `fit` decides which, for every later call."""

    _role: ClassVar[Role]

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Data:
        return self._matrix(self._fit(X))

    def transform(self, X: Any) -> Data:
        """Columns match by name, or an array's by position."""
        check_is_fitted(self)
        source = _named(X, self.inputs_.columns)
        parts = [self._matrix(batch.X) for batch in self.inputs_.batches(source, "", self._options())]
        return sparse.vstack(parts, format="csr") if self.sparse_output_ else np.vstack(parts)

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        check_is_fitted(self)
        if input_features is not None and tuple(input_features) != self.inputs_.columns:
            raise InputError(
                "input_features differ from the columns of fit. To name columns, fit on a table."
            )
        return np.array([name for feature in self.inputs_.features for name in feature.names()], object)

    def _fit(self, X: Any) -> Design:
        source = _named(X, None)
        table = read_table(source, (), self._options())
        columns = self._columns(table)
        products = find_products(table, columns, getattr(self, "degree", 1), getattr(self, "interact", ()))
        featuriser = Featuriser(table, columns, products, getattr(self, "features", None))
        self.inputs_, design = featuriser.fit(np.ones(len(table), bool), getattr(self, "bends", False))
        self.roles_ = {column.name: column.role for column in columns}
        self.n_features_in_ = table.frame.width
        self.__dict__.pop("feature_names_in_", None)
        if source is X:
            self.feature_names_in_ = np.array(table.frame.columns, object)
        wants_frames = getattr(self, "_sklearn_output_config", {}).get("transform", "default") != "default"
        self.sparse_output_ = not (design.is_dense or wants_frames)
        return design

    def _columns(self, table: Table) -> list[Column]:
        return [read_column(table, name, self._role, False) for name in table.frame.columns]

    def _options(self) -> ReadOptions:
        return ReadOptions(
            decimal=getattr(self, "decimal", None), date_order=getattr(self, "date_order", None)
        )

    def _matrix(self, design: Design) -> Data:
        return design.to_sparse() if self.sparse_output_ else design.to_dense()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TableVectorizer(_TableTransformer):
    """Give each column the role and features that `train` would. The options are `train`'s too.

    It never sees the target, so `bends` is yours to choose, and it cannot check for leaks.

    >>> table = {"age": [30, 50, None, 40], "home": ["owner", "Owner ", "renter", "renter"]}
    >>> vectorizer = TableVectorizer().fit(table)
    >>> vectorizer.get_feature_names_out().tolist()
    ['age', 'age is empty', 'home = owner', 'home = renter']
    >>> vectorizer.transform({"home": ["RENTER"], "age": [40]}).tolist()
    [[0.0, 0.0, 0.0, 1.0]]
    """

    def __init__(
        self,
        *,
        number: Names = (),
        category: Names = (),
        date: Names = (),
        text: Names = (),
        ignore: Names = (),
        bends: bool = False,
        degree: int = 1,
        interact: Sequence[Interaction] = (),
        features: Mapping[str, Function] | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> None:
        self.number, self.category, self.date, self.text, self.ignore = number, category, date, text, ignore
        self.bends, self.degree, self.interact, self.features = bends, degree, interact, features
        self.decimal, self.date_order = decimal, date_order

    def _columns(self, table: Table) -> list[Column]:
        declared = declared_roles(table, {role: as_list(getattr(self, role)) for role in ROLES})
        columns = read_columns(table, table.frame.columns, declared)
        if guessed := [each for each in columns if isinstance(each, LeftOut) and not each.as_asked]:
            note(f"Left out {listed([f'{quoted(each.name)} ({each.reason})' for each in guessed])}.")
        return columns + [function_column(table, columns, *each) for each in (self.features or {}).items()]


class NumberEncoder(_TableTransformer):
    """Standardise every column, and flag empty cells. `bends` adds a broken line with knots at quantiles."""

    def __init__(self, *, bends: bool = False, decimal: str | None = None) -> None:
        self.bends, self.decimal = bends, decimal

    def _columns(self, table: Table) -> list[Column]:
        return _numbers(table)


class CategoryEncoder(_TableTransformer):
    """Give every column a 0/1 feature for each value, and one that rare and new values share."""

    _role = "category"


class DateEncoder(_TableTransformer):
    """Give every column a trend and, where its dates run through them, a month, a weekday and an hour."""

    _role = "date"

    def __init__(self, *, date_order: str | None = None) -> None:
        self.date_order = date_order


class PolynomialTerms(_TableTransformer):
    """Standardise every column, and add powers and products up to `degree`, each of mean square 1.

    >>> PolynomialTerms().fit([[1, 5], [2, 3], [4, 4]]).get_feature_names_out().tolist()
    ['x0', 'x1', 'x0^2', 'x0 × x1', 'x1^2']
    """

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def _columns(self, table: Table) -> list[Column]:
        return _numbers(table)


def _numbers(table: Table) -> list[Column]:
    """Unlike `--number`, this is no word that stray cells are meant to be empty."""
    return [NumberColumn(name, table.only_numbers(name, "", ())) for name in table.frame.columns]


def _named(X: Any, names: Sequence[str] | None) -> Any:
    """Return a table as it is. An array's columns get these names, or else x0, x1 and so on."""
    refuse_dask(X, "a transformer")
    is_records = isinstance(X, list) and all(isinstance(row, Mapping) for row in X)
    if is_records or isinstance(X, Mapping) or hasattr(X, "columns"):
        return X
    if sparse.issparse(X):
        raise InputError("A sparse matrix holds features already. Pass a table, or a dense array.")
    array = X if isinstance(X, np.ndarray) else np.asarray(X, object)
    if array.ndim != 2:
        raise InputError(
            f"Expected a table or a 2-D array, not {array.ndim}-D. For one column, pass X[[name]]."
        )
    names = names or [f"x{j}" for j in range(array.shape[1])]
    if len(names) != array.shape[1]:
        raise InputError(f"X has {counted(array.shape[1], 'column')}, but fit had {len(names)}.")
    return {
        name: column.tolist() if column.dtype == object else np.ascontiguousarray(column)
        for name, column in zip(names, array.T, strict=True)
    }
