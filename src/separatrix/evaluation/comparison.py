"""Several algorithms' errors on the same folds, and which differences are more than luck."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import numpy as np

from separatrix.core.blocks import Grid, Line
from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.markup import as_html
from separatrix.core.types import Floats
from separatrix.evaluation.intervals import Kind, held_out_error, held_out_interval, paired_test
from separatrix.evaluation.splits import numbered
from separatrix.evaluation.text import error_name, figure, span, table

_LEVEL = 0.05
TIES = "A tie means that these rows cannot tell it from the best."


@dataclass(frozen=True)
class Entrant:
    """One that failed has only a name and a reason. The best has no p-value."""

    name: str
    verdict: Literal["best", "tie", "worse", "failed"]
    seconds: float | None = None
    error: float | None = None
    interval: tuple[float, float] | None = None
    p_value: float | None = None  # Against the best, allowing for the number of comparisons.
    reason: str | None = None


@dataclass(frozen=True, repr=False)
class Comparison:
    """`entrants` run from the lowest error to the highest. `comparison[name]` finds one."""

    entrants: tuple[Entrant, ...]
    kind: Kind
    rows: int
    folds: int

    @classmethod
    def of(
        cls,
        results: Mapping[str, tuple[Floats, float] | str],
        folds: Folds,
        *,
        groups: Any = None,
        kind: Kind = "error",
        weights: Floats | None = None,
        columns: int = 0,
    ) -> Self:
        """Take each entrant's losses, in the order of `folds.tested`, and seconds; or else why it failed."""
        failed = [
            Entrant(name, "failed", reason=why) for name, why in results.items() if isinstance(why, str)
        ]
        ran = {name: result for name, result in results.items() if not isinstance(result, str)}
        if not ran:
            raise InputError("Nothing could be compared." + "".join(f" {e.name}: {e.reason}" for e in failed))
        groups = None if groups is None else numbered(groups, folds.n_rows, "groups")
        errors = {name: held_out_error(ran[name][0], folds, kind=kind, weights=weights) for name in ran}
        names = sorted(ran, key=errors.__getitem__)
        best, *others = (ran[name][0] for name in names)
        raw = [paired_test(best, other, folds, groups=groups, weights=weights) for other in others]
        entrants = [
            Entrant(
                name,
                "best" if p is None else "worse" if p < _LEVEL else "tie",
                ran[name][1],
                errors[name],
                held_out_interval(
                    ran[name][0], folds, groups=groups, kind=kind, weights=weights, columns=columns
                ),
                p,
            )
            for name, p in zip(names, [None, *_holm(raw)], strict=True)
        ]
        return cls((*entrants, *failed), kind, int(np.count_nonzero(np.bincount(folds.tested))), len(folds))

    @property
    def best(self) -> Entrant:
        return self.entrants[0]

    def __getitem__(self, name: str) -> Entrant:
        return {entrant.name: entrant for entrant in self.entrants}[name]

    def to_dict(self) -> dict[str, object]:
        return {
            "measure": error_name(self.kind).lower(),
            "rows": self.rows,
            "folds": self.folds,
            "best": self.best.name,
            "entrants": [asdict(e) | {"interval": e.interval and list(e.interval)} for e in self.entrants],
        }

    def __repr__(self) -> str:
        return f"{self._title()}\n{table([self._header(), *map(self._cells, self.entrants)])}\n{TIES}"

    def _repr_html_(self) -> str:
        header = self._header()
        rows = [
            [name, *[""] * (len(header) - 1 - len(rest)), *rest]
            for name, *rest in map(self._cells, self.entrants)
        ]
        return as_html([Line(self._title()), Grid(rows, "<>>>><", header), Line(TIES)])

    def _title(self) -> str:
        return f"Cross-validated on {self.rows:,} rows, in the same {self.folds:,} folds"

    def _header(self) -> list[str]:
        return ["algorithm", "seconds", error_name(self.kind), "95% interval", "p", "verdict"]

    def _cells(self, entrant: Entrant) -> list[str]:
        if entrant.error is None or entrant.interval is None:
            return [entrant.name, f"failed: {' '.join(str(entrant.reason).split())}"]
        p = (
            ""
            if entrant.p_value is None
            else "<0.001"
            if entrant.p_value < 0.001
            else f"{entrant.p_value:.3f}"
        )
        error, interval = figure(entrant.error, self.kind), span(entrant.interval, self.kind)
        return [entrant.name, f"{entrant.seconds:.2f}", error, interval, p, entrant.verdict]


def _holm(p_values: list[float]) -> list[float]:
    """Raise the p-values so that the level holds for all of them together."""
    order, raised = np.argsort(p_values), np.empty(len(p_values))
    raised[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, p) for p in raised.tolist()]
