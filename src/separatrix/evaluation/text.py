"""Errors and tables as plain text."""

from collections.abc import Sequence

from separatrix.evaluation.intervals import Kind


def error_name(kind: Kind) -> str:
    return "RMSE" if kind == "squared" else "error"


def figure(error: float, kind: Kind) -> str:
    return f"{error:.4g}" if kind == "squared" else f"{error:.2%}"


def span(interval: tuple[float, float], kind: Kind) -> str:
    return " to ".join(figure(end, kind) for end in interval)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Align the first column left and the others right. A short row's last cell runs on."""
    full = [row for row in rows if len(row) == len(rows[0])]
    widths = [max(map(len, column)) for column in zip(*full, strict=True)]
    first = max(len(row[0]) for row in rows)
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    )
