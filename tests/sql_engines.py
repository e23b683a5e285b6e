"""Real database engines that run an exported SELECT. PostgreSQL needs SEPARATRIX_POSTGRES."""

import os
import sqlite3
import warnings
from contextlib import closing, contextmanager
from datetime import date

import duckdb
import numpy as np
import polars as pl
import psycopg
import pytest

from separatrix.core.linear import LinearModel
from separatrix.model.export.sql import to_sql
from separatrix.model.model import Model
from separatrix.model.quantity import Quantity
from separatrix.model.table_inputs import TableInputs

DIALECTS = ["sqlite", "duckdb", "postgres"]
ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error)
_TYPES = {
    pl.String: "text",
    pl.Float64: "double precision",
    pl.Float32: "real",
    pl.Int64: "bigint",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime("us"): "timestamp",
    pl.Datetime("us", "UTC"): "timestamptz",
    pl.Decimal(12, 2): "decimal(12, 2)",
}


def quote(name):
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def connect(dialect):
    """Each session has settings that the SELECT must not depend on."""
    if dialect == "postgres":
        if not (server := os.environ.get("SEPARATRIX_POSTGRES")):
            pytest.skip("SEPARATRIX_POSTGRES is not set")
        connection = psycopg.connect(server, autocommit=True, connect_timeout=10)
        connection.execute("SET TimeZone = 'Asia/Kathmandu'; SET standard_conforming_strings = off")
    elif dialect == "duckdb":
        connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        connection.execute("SET TimeZone = 'Asia/Kathmandu'")
    else:
        connection = sqlite3.connect(":memory:")
    with closing(connection):
        yield connection


def load(connection, frame, table="data"):
    columns = ", ".join(f"{quote(name)} {_TYPES[kind]}" for name, kind in frame.schema.items())
    connection.execute(f"CREATE TEMP TABLE {quote(table)} ({columns})")
    if isinstance(connection, psycopg.Connection):
        with connection.cursor().copy(f"COPY {quote(table)} FROM STDIN") as copy:
            for row in frame.iter_rows():
                copy.write_row(row)
    elif isinstance(connection, sqlite3.Connection):
        rows = ([_for_sqlite(cell) for cell in row] for row in frame.iter_rows())
        connection.executemany(f"INSERT INTO {quote(table)} VALUES ({', '.join('?' * frame.width)})", rows)
    else:
        numbered = pl.DataFrame({f"c{k}": column for k, column in enumerate(frame.get_columns())})
        connection.register("given", numbered.to_arrow())
        connection.execute(f"INSERT INTO {quote(table)} SELECT * FROM given")


def _for_sqlite(cell):
    if isinstance(cell, date):
        return cell.isoformat()
    return cell if isinstance(cell, str | int | None) else float(cell)


def fetch(connection, select):
    cursor = connection.execute(select)
    names, rows = [column[0] for column in cursor.description], cursor.fetchall()
    assert len(set(names)) == len(names)
    return {name: [row[k] for row in rows] for k, name in enumerate(names)}


def run(dialect, model, frame, table="data", keep=()):
    """Return the result's columns, in the order of the frame's rows, which PostgreSQL does not keep."""
    select = to_sql(model, dialect=dialect, table=table, keep=[*keep, "position"])
    with connect(dialect) as connection:
        load(connection, frame.with_columns(position=np.arange(len(frame))), table)
        result = fetch(connection, f'{select} ORDER BY "position"')
    assert result.pop("position") == list(range(len(frame)))
    return result


def model_of(*features, output=None, link=None, scale=1.0):
    """A model with seeded weights that all differ, so that any misread cell shows."""
    output = output or Quantity("target")
    leaves = [leaf for feature in features for leaf in getattr(feature, "factors", [feature])]
    inputs = TableInputs((*dict.fromkeys(leaf.column for leaf in leaves), output.column), True, features)
    planes = np.random.default_rng(0).normal(size=(output.planes, inputs.width + 1)) * scale
    return Model(inputs, LinearModel(planes[:, 1:], planes[:, 0]), output, link)


def scores_of(model, frame):
    with warnings.catch_warnings(action="ignore"):
        return model._all_scores(frame, {})


def assert_matches(result, model, frame):
    def close(prefix, expected):
        found = np.array([values for name, values in result.items() if name.startswith(prefix)], float)
        np.testing.assert_allclose(found.T.reshape(expected.shape), expected, rtol=1e-12, atol=1e-9)

    assert set(result["unreadable"]) == {None}
    scores = scores_of(model, frame)
    if model.task == "regression":
        return close("prediction", scores)
    assert result["prediction"] == model.output.answers(scores).tolist()
    close("score", scores)
    if model.link:
        return close("probability_", model.link(scores))
    assert not any(name.startswith("probability") for name in result)
    return None
