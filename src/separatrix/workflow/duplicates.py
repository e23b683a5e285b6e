"""Finding rows that are copies of each other. Tested on a copy of a row that it learned, a model cheats."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from separatrix.core.types import Bools, Data, Floats, Ints

# Copies come as a number for each row, which equal rows share. A row with no copy may have ALONE instead.
ALONE = -1

# Columns are seldom independent, as the estimate of chance takes them to be, so it must be this small.
_CHANCE = 1e-4
# Shorter texts, such as "No comment", are written again and again by people who never met.
_LONG_TEXT = 20
# What this share of the rows say is a stock phrase or a default, and would fill a fold.
_STOCK_SHARE, _STOCK_ROWS = 0.05, 10
_BUCKET_BITS = 22


def copied_texts(cells: pl.Series) -> Ints:
    """Match long cells, whatever their letter case and the spaces around them."""
    text = cells.cast(pl.String).str.strip_chars().str.to_lowercase()
    is_long = (text.str.len_bytes() >= _LONG_TEXT).fill_null(False).to_numpy()
    return _without_stock(np.where(is_long, _numbered(text), ALONE))


def copied_rows(columns: Sequence[Floats | Ints]) -> Ints:
    """Match rows that agree in every column, unless their values are common enough to do so by chance."""
    frame = pl.DataFrame({str(number): values for number, values in enumerate(columns)})
    keys = frame.hash_rows()
    if keys.n_unique() == len(keys):
        return np.full(len(keys), ALONE)
    rarities = frame.select((len(keys) / pl.len().over(name)).log().alias(name) for name in frame.columns)
    return _beyond_chance(keys, rarities.sum_horizontal().to_numpy())


def copied_vectors(X: Data) -> Ints:
    """`copied_rows` for a sparse matrix. Only stored values count as detail."""
    n_rows, width = X.shape
    keys = pl.Series(X @ np.random.default_rng(0).random(width))
    if keys.n_unique() == n_rows:
        return np.full(n_rows, ALONE)
    # Hashed into buckets, the pairs of column and value are counted without being sorted.
    odd = np.uint64(0x9E3779B97F4A7C15)
    bits = X.data.astype(np.float64, copy=False).view(np.uint64)
    mixed = ((bits >> np.uint64(32) ^ bits) * odd + X.indices.astype(np.uint64)) * odd
    buckets = (mixed >> np.uint64(64 - _BUCKET_BITS)).astype(np.intp)
    surprises = -np.log(np.minimum(np.bincount(buckets)[buckets] / n_rows, 1))
    return _beyond_chance(keys, sparse.csr_matrix((surprises, X.indices, X.indptr), X.shape) @ np.ones(width))


def count_copies(copies: Sequence[Ints]) -> int:
    """Return how many rows have a copy of any kind."""
    return int(np.count_nonzero(np.any([_have_company(codes) for codes in copies], axis=0)))


def merged(matches: Sequence[Ints]) -> Ints | None:
    """Return groups in which every match is kept together, or None if each row would be alone."""
    links = []
    for codes in matches:
        rows = np.flatnonzero(_have_company(codes))
        _, firsts, members = np.unique(codes[rows], return_index=True, return_inverse=True)
        links.append((rows, rows[firsts][members]))
    if not any(len(rows) for rows, _ in links):
        return None
    ends, n_rows = np.hstack(links), len(matches[0])
    graph = sparse.coo_matrix((np.ones(ends.shape[1]), tuple(ends)), (n_rows, n_rows))
    return np.asarray(connected_components(graph, directed=False)[1])


def _beyond_chance(keys: pl.Series, surprise: Floats) -> Ints:
    """A row's surprise is minus the log of the chance that another row, drawn by itself, equals it."""
    codes, is_detailed = np.full(len(keys), ALONE), surprise > math.log(len(keys) / _CHANCE)
    codes[is_detailed] = _numbered(keys.filter(is_detailed))
    return _without_stock(codes)


def _without_stock(codes: Ints) -> Ints:
    is_stock = np.bincount(codes + 1)[codes + 1] > max(_STOCK_ROWS, _STOCK_SHARE * len(codes))
    return np.where(is_stock, ALONE, codes)


def _have_company(codes: Ints) -> Bools:
    return np.asarray((codes != ALONE) & (np.bincount(codes + 1)[codes + 1] > 1))


def _numbered(cells: pl.Series) -> Ints:
    return cells.rank("dense").fill_null(0).to_numpy().astype(np.intp)
