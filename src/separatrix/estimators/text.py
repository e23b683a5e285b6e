"""Texts to TF-IDF, as a scikit-learn transformer."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from separatrix.core.errors import InputError
from separatrix.core.lazy_input import refuse_dask
from separatrix.core.types import Data, Floats, Labels
from separatrix.features.design import SparseBlock
from separatrix.features.text import Texts, readable

MAX_NGRAM = 10


class TextVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """The TF-IDF of words and word pairs, and of character n-grams in scripts without spaces.

    `ngram_range`, `min_df` and `sublinear_tf` mean what they do in scikit-learn's `TfidfVectorizer`.
    `pieces` adds runs of 2 to 4 characters from within words, and `idf_power` raises each IDF to a power.
    With "auto", they follow the texts' length, as in `train`.

    >>> vectorizer = TextVectorizer().fit(["Not good.", "not good at all", "Good!", None])
    >>> vectorizer.get_feature_names_out().tolist()
    ['good', 'not', 'not good']
    >>> vectorizer.transform(["so GOOD"]).toarray()
    array([[1., 0., 0.]])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "ngram_range": [tuple, list],
        "min_df": [Interval(Integral, 1, None, closed="left"), Interval(Real, 0, 1, closed="both")],
        "sublinear_tf": ["boolean"],
        "pieces": ["boolean", StrOptions({"auto"})],
        "idf_power": [Interval(Real, 0, 10, closed="both"), StrOptions({"auto"})],
    }

    def __init__(
        self,
        *,
        ngram_range: tuple[int, int] = (1, 2),
        min_df: float = 2,
        sublinear_tf: bool = True,
        pieces: bool | str = False,
        idf_power: float | str = 1.0,
    ) -> None:
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.sublinear_tf = sublinear_tf
        self.pieces = pieces
        self.idf_power = idf_power

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the terms of a list, array or series of texts. A missing text counts as an empty one."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Data:
        self._validate_params()
        texts, (shortest, longest) = _texts_in(X), self._checked_range()
        fewest = self.min_df if isinstance(self.min_df, Integral) else np.ceil(self.min_df * len(texts))
        counted = Texts.of(
            texts,
            shortest=shortest,
            longest=longest,
            pieces=None if self.pieces == "auto" else bool(self.pieces),
            min_texts=max(1, int(fewest)),
            idf_power=None if self.idf_power == "auto" else float(self.idf_power),
        )
        feature, block = counted.fit("text", np.ones(len(texts), bool), sublinear=bool(self.sublinear_tf))
        if feature.width == 0:
            raise InputError(
                f"X has no term that is in {counted.min_texts} or more of its {len(texts):,} texts. "
                f"Give more texts, or lower min_df."
            )
        self.feature_ = feature
        return _matrix(block)

    def transform(self, X: Any) -> Data:
        """Return a CSR matrix whose rows have length 1, or 0 for a text with no known term."""
        check_is_fitted(self)
        return _matrix(self.feature_.encode(_texts_in(X)))

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        check_is_fitted(self)
        return np.array(list(map(readable, self.feature_.terms())), dtype=object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column. It is built anew on each use."""
        return {name: i for i, name in enumerate(self.get_feature_names_out())}

    @property
    def idf_(self) -> Floats:
        check_is_fitted(self)
        return self.feature_.idf

    def _checked_range(self) -> tuple[int, int]:
        sizes = [int(size) if isinstance(size, Integral) else 0 for size in self.ngram_range]
        if len(sizes) == 2 and 1 <= sizes[0] <= sizes[1] <= MAX_NGRAM:
            return sizes[0], sizes[1]
        raise InputError(
            f"ngram_range is {self.ngram_range!r}. Give the fewest and the most words in a term, "
            f"from 1 to {MAX_NGRAM}, such as (1, 2)."
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts_in(X: Any) -> list[str]:
    refuse_dask(X, "TextVectorizer")
    if isinstance(X, str | bytes):
        raise InputError("X is one string, but should hold a text for each row. Put it in a list: [text].")
    if len(shape := getattr(X, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(f"X has shape {shape}, but should be one column of texts. Select that column.")
        X = np.asarray(X).reshape(-1)
    if not isinstance(X, Iterable) or isinstance(X, Mapping):
        raise InputError(f"X is of type {type(X).__name__}. Give a list, an array or a series of texts.")
    cells = X.to_pylist() if hasattr(X, "to_pylist") else X  # Arrow's own cells are not strings.
    return [cell if isinstance(cell, str) else _missing_text(cell, i) for i, cell in enumerate(cells)]


def _missing_text(cell: Any, row: int) -> str:
    if cell is None or (not isinstance(cell, bytes) and str(cell) in ("nan", "<NA>")):
        return ""
    remedy = "Decode it first" if isinstance(cell, bytes) else "Convert it with str()"
    raise InputError(f"X[{row}] is of type {type(cell).__name__}, not a text. {remedy}.")


def _matrix(block: SparseBlock) -> Data:
    matrix = csr_matrix((block.value, block.index, block.starts), (len(block), block.width))
    matrix.has_canonical_format = True
    return matrix
