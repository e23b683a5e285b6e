"""What `inference` returns, and how it is shown."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from separatrix.core.blocks import Block, Grid, Line
from separatrix.core.markup import as_html
from separatrix.core.types import Floats
from separatrix.evaluation.text import table

INTERCEPT = "(intercept)"
_MOST_NAMED = 8


@dataclass(frozen=True)
class Separation:
    """A plane puts `rows` rows on their own class's side, and no row on the wrong one."""

    kind: Literal["perfect", "partial"]
    columns: list[str]
    rows: float

    def __str__(self) -> str:
        columns = _listed(self.columns)
        if self.kind == "perfect":
            return (
                f"Perfect separation by {columns}: every row is classified rightly, so no weight has a "
                "finite estimate. Look for a column that gives the label away, or add a penalty."
            )
        return (
            f"Partial separation by {columns}: a class is ruled out for {self.rows:,.12g} rows, so the "
            "weights left blank have no finite estimate. Merge rare categories, drop those columns, or add "
            "a penalty."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """Estimates and their uncertainty. Arrays have an entry for each of `names`, NaN where none exists.

    With several targets or more than two classes, they have a row for each of `outcomes`.
    """

    kind: Literal["least squares", "logistic"]
    names: list[str]
    outcomes: list[Any]  # the targets' numbers, or the classes that are compared with `reference`
    reference: Any
    coef: Floats
    standard_errors: Floats
    level: float
    rows: float
    degrees_of_freedom: float
    aliased: list[str]
    separation: Separation | None

    @property
    def statistics(self) -> Floats:
        """Student's t for least squares, and Wald's z for logistic regression."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coef / self.standard_errors

    @property
    def p_values(self) -> Floats:
        """The two-sided p-values for a true weight of zero."""
        tail = -np.abs(self.statistics)
        is_normal = self.kind == "logistic"
        return np.asarray(
            2 * (special.ndtr(tail) if is_normal else special.stdtr(self.degrees_of_freedom, tail))
        )

    @property
    def intervals(self) -> Floats:
        """The confidence intervals at `level`. The last axis holds the low and the high end."""
        tail, is_normal = (1 - self.level) / 2, self.kind == "logistic"
        low = special.ndtri(tail) if is_normal else special.stdtrit(self.degrees_of_freedom, tail)
        return np.asarray(self.coef[..., None] + np.multiply.outer(self.standard_errors, [low, -low]))

    @property
    def odds_ratios(self) -> Floats | None:
        """What one more unit of a column multiplies the odds by. None for least squares."""
        return self._as_odds(self.coef)

    @property
    def odds_ratio_intervals(self) -> Floats | None:
        return self._as_odds(self.intervals)

    def to_dict(self) -> dict[str, Any]:
        """Return everything as JSON's types. A number that is missing or infinite becomes None."""
        return {
            "kind": self.kind,
            "level": self.level,
            "rows": self.rows,
            "degrees_of_freedom": self.degrees_of_freedom,
            "reference": self.reference,
            "terms": [term for terms in self._terms() for term in terms],
            "aliased": list(self.aliased),
            "separation": self.separation and asdict(self.separation),
        }

    def __repr__(self) -> str:
        tables = [
            f"{self._title(outcome)}\n{table(self._cells(terms))}"
            for outcome, terms in zip(self.outcomes, self._terms(), strict=True)
        ]
        return "\n\n".join(tables + self._remarks())

    def blocks(self) -> list[Block]:
        """Return what `str` says, yet to be laid out."""
        blocks: list[Block] = []
        for outcome, terms in zip(self.outcomes, self._terms(), strict=True):
            heading, *rows = self._cells(terms)
            blocks += [Line(self._title(outcome)), Grid(rows, "<".ljust(len(heading), ">"), heading)]
        return [*blocks, *map(Line, self._remarks())]

    def _repr_html_(self) -> str:
        return as_html(self.blocks())

    def _remarks(self) -> list[str]:
        aliased = f"Aliased with earlier columns or the intercept, and left out: {_listed(self.aliased)}."
        return [aliased] * bool(self.aliased) + [str(self.separation)] * bool(self.separation)

    def _as_odds(self, log_odds: Floats) -> Floats | None:
        with np.errstate(over="ignore"):
            return np.exp(log_odds) if self.kind == "logistic" else None

    def _terms(self) -> list[list[dict[str, Any]]]:
        figures = {
            "coef": self.coef,
            "standard_error": self.standard_errors,
            "statistic": self.statistics,
            "p_value": self.p_values,
            "interval": self.intervals,
            "odds_ratio": self.odds_ratios,
            "odds_ratio_interval": self.odds_ratio_intervals,
        }
        shape = (len(self.outcomes), len(self.names), -1)
        grids = {key: values.reshape(shape) for key, values in figures.items() if values is not None}
        return [
            [
                {"outcome": outcome, "name": name} | {key: _plain(grid[k, j]) for key, grid in grids.items()}
                for j, name in enumerate(self.names)
            ]
            for k, outcome in enumerate(self.outcomes)
        ]

    def _title(self, outcome: Any) -> str:
        if self.kind == "logistic":
            return f"Log odds of {outcome} against {self.reference}, on {self.rows:,.12g} rows"
        target = f" for target {outcome}" if len(self.outcomes) > 1 else ""
        freedom = f"{self.degrees_of_freedom:,.12g} degrees of freedom"
        return f"Least squares{target} on {self.rows:,.12g} rows, with {freedom}"

    def _cells(self, terms: list[dict[str, Any]]) -> list[list[str]]:
        has_odds, ends = self.kind == "logistic", [f"{100 * self.level:g}% low", "high"]
        lines = [["", "coef", "std err", "z" if has_odds else "t", "p", *ends]]
        lines[0] += ["odds ratio", *ends] * has_odds
        for term in terms:
            numbers = [
                term["coef"],
                term["standard_error"],
                term["statistic"],
                term["p_value"],
                *term["interval"],
            ]
            if has_odds:
                numbers += [term["odds_ratio"], *term["odds_ratio_interval"]]
            lines.append([term["name"], *("" if number is None else f"{number:.4g}" for number in numbers)])
        return lines


def _plain(values: Floats) -> Any:
    numbers = [value if math.isfinite(value) else None for value in values.tolist()]
    return numbers if len(numbers) > 1 else numbers[0]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return (", ".join(f'"{name}"' for name in names[:_MOST_NAMED]) or "the intercept") + more
