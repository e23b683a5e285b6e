"""A model as code that runs without separatrix. What cannot be exported is refused, never approximated."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from separatrix.core.errors import InputError
from separatrix.io.notes import quoted

if TYPE_CHECKING:
    from separatrix.model.model import Model


def export(
    model: "Model",
    to: str,
    *,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
) -> str:
    """Return the text of a Python file, a LIBLINEAR model or one SELECT. The options are SQL's."""
    if to in ("python", "liblinear") and (dialect is not None or table is not None or keep):
        raise InputError(
            "--dialect, --table and --keep shape a SELECT. Leave them out, or pass --to sql."
            + " The Python file takes --keep when it runs." * (to == "python")
        )
    if to == "liblinear":
        from separatrix.model.export.liblinear import to_liblinear

        return to_liblinear(model)
    if to == "python":
        from separatrix.model.export.python import to_python

        return to_python(model)
    if to == "sql":
        from separatrix.model.export.sql import to_sql

        return to_sql(
            model,
            dialect="sqlite" if dialect is None else dialect,
            table="data" if table is None else table,
            keep=[keep] if isinstance(keep, str) else keep,
        )
    raise InputError(f"--to takes python, sql or liblinear, not {quoted(to)}.")
