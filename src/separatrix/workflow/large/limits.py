"""When rows are streamed, and what cannot be done to rows that are."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from separatrix.core.errors import InputError
from separatrix.io.files import PathLike
from separatrix.io.memory import ALL, LEAST_MEMORY, bytes_allowed, memory_here, memory_to_hold, written_size
from separatrix.io.notes import note, quoted
from separatrix.model.libsvm_inputs import is_libsvm_file
from separatrix.model.quantity import Quantity
from separatrix.roles.columns import TextColumn
from separatrix.workflow.examples import Examples
from separatrix.workflow.media import is_media_source
from separatrix.workflow.request import Request

_LEARNERS = ("logistic", "svm", "naive-bayes", "least-squares", "ridge")
_USUAL_MEMORY = 2_000_000_000
# A solver keeps about this many arrays the size of the weights.
_COPIES_OF_WEIGHTS = 24


def memory_for_streaming(
    files: Sequence[PathLike], memory: str | int | None, scheduler: str | None
) -> int | None:
    """Return the bytes to stream the files within, or None if the rows are to be held in memory."""
    allowed = bytes_allowed(memory)
    is_asked = allowed is not None or scheduler is not None
    if not files or any(map(is_media_source, files)):
        if is_asked or len(files) > 1:
            what = (
                "images and sound are read from one folder, whole"
                if files
                else "this table is in memory already"
            )
            raise InputError(
                f"--memory, --scheduler and lists of files are for CSV, Parquet and LIBSVM files, but {what}."
            )
        return None
    if allowed is not None:
        return allowed
    here, needed = memory_here(), memory_to_hold(files)
    usual = _USUAL_MEMORY if here is None else max(here // 2, LEAST_MEMORY)
    if is_asked or (len(files) > 1 and is_libsvm_file(files[0])):
        return usual
    if memory == ALL or here is None or needed <= here:
        return None
    note(
        f"Streamed the rows from disk, as holding them might take {written_size(needed)} of memory, "
        f"and there is {written_size(here)}."
    )
    return usual


def refuse_options(
    request: Request, learner: str | None, options: Mapping[str, Any], inference: bool
) -> None:
    """Refuse what needs all rows at once, before any is read."""
    if learner not in (None, *_LEARNERS):
        raise _needs_memory(f"The {learner} learner", f"Choose from {', '.join(_LEARNERS)}")
    chosen = {name: str(value).lower().replace("_", "-") for name, value in options.items()}
    asked = {
        "--time": request.time is not None,
        "--degree": request.degree > 1,
        "--interact": request.interact,
        "--text": request.text not in ((), []),
        "--inference": inference,
        "features=": request.features,
        f"--penalty {chosen.get('penalty')}": chosen.get("penalty") in ("l1", "elastic-net", "elasticnet"),
        "--loss hinge": chosen.get("loss") == "hinge",
        "--multi-class crammer-singer": chosen.get("multi_class") == "crammer-singer",
        "--probabilities": learner == "svm" and options.get("probabilities"),
    }
    for option, is_asked in asked.items():
        if is_asked:
            raise _needs_memory(option, "Leave it out")


def refuse_examples(examples: Examples, learner: str) -> None:
    for column in examples.columns:
        if isinstance(column, TextColumn):
            remedy = f"Pass --ignore {shlex.quote(column.name)}"
            raise _needs_memory(f"The free text in column {quoted(column.name)}", remedy)
    if learner == "svm" and isinstance(examples.target.output, Quantity):
        raise _needs_memory("Support vector regression", "Choose ridge or least-squares")


def refuse_large_model(width: int, planes: int, memory: int) -> None:
    if (needed := LEAST_MEMORY // 2 + 8 * _COPIES_OF_WEIGHTS * width * planes) > memory:
        raise InputError(
            f"Fitting {width * planes:,} weights takes about {written_size(needed)} of memory, however the "
            f"rows are read. Allow that with --memory, or use fewer features."
        )


def _needs_memory(what: str, remedy: str) -> InputError:
    return InputError(
        f"{what} needs all the rows in memory, but these are streamed. {remedy}; or, if one machine can hold "
        f"the rows or a file with fewer of them, train on that with --memory {ALL}."
    )
