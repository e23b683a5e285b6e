"""LIBLINEAR's model file: a few named lines, then `w`, then a line of weights for each feature."""

import io
import math
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from separatrix.core.errors import InputError, ModelFileError
from separatrix.core.limits import MAX_CLASSES, MAX_COLUMNS, MAX_WEIGHTS
from separatrix.core.linear import LinearModel, decide
from separatrix.core.types import Floats
from separatrix.io.files import PathLike

SOLVER_NAMES = {
    0: "L2R_LR",
    1: "L2R_L2LOSS_SVC_DUAL",
    2: "L2R_L2LOSS_SVC",
    3: "L2R_L1LOSS_SVC_DUAL",
    4: "MCSVM_CS",
    5: "L1R_L2LOSS_SVC",
    6: "L1R_LR",
    7: "L2R_LR_DUAL",
    11: "L2R_L2LOSS_SVR",
    12: "L2R_L2LOSS_SVR_DUAL",
    13: "L2R_L1LOSS_SVR_DUAL",
    21: "ONECLASS_SVM",
}
LOGISTIC, REGRESSION, CRAMMER_SINGER, ONE_CLASS = (0, 6, 7), (11, 12, 13), 4, 21
MAX_LABEL = 2**31 - 1

_FIRST_WORD = b"solver_type"
_HEADER_WORDS = ("solver_type", "nr_class", "label", "nr_feature", "bias", "rho")
_BLOCK_BYTES = 1 << 20
_BLOCK_WEIGHTS = 1 << 20


@dataclass(frozen=True, eq=False)
class LiblinearModel:
    """What the file holds."""

    solver: int
    labels: tuple[int, ...]  # Empty for a regression and for the one-class SVM.
    weights: Floats  # (features, planes), and a last row for the bias feature if there is one.
    bias: float = -1.0  # The value of the bias feature. Negative means that there is none.
    rho: float = 0.0  # What the one-class SVM takes off each score.

    @property
    def n_features(self) -> int:
        return len(self.weights) - (self.bias >= 0)

    @property
    def classes(self) -> tuple[int, ...]:
        """The answers in the order of `linear`. Of two, the file has the positive side first; we, last."""
        if self.solver == ONE_CLASS:
            return (-1, 1)
        return self.labels[::-1] if len(self.labels) == 2 else self.labels

    def linear(self) -> LinearModel:
        """Crammer and Singer keep two planes for two classes, but LIBLINEAR asks only the first."""
        planes = self.weights[:, :1] if len(self.labels) == 2 else self.weights
        bias = planes[-1] * self.bias if self.bias >= 0 else np.zeros(planes.shape[1])
        return LinearModel(planes[: self.n_features].T, bias - self.rho)

    def answers(self, scores: Floats) -> Floats:
        if self.solver in REGRESSION:
            return scores
        return np.array(self.classes, np.float64).take(decide(scores), mode="clip")  # There may be just one.


def model_text(model: LiblinearModel) -> Iterator[bytes]:
    """Yield the file in parts. Each weight has the fewest digits that give it back exactly."""
    import polars as pl  # It writes numbers 15 times as fast as Python does.

    lines = [f"solver_type {SOLVER_NAMES[model.solver]}", f"nr_class {len(model.labels) or 2}"]
    if model.labels:
        lines.append(f"label {' '.join(map(str, model.labels))}")
    lines += [f"nr_feature {model.n_features}", f"bias {model.bias:.17g}"]
    if model.solver == ONE_CLASS:
        lines.append(f"rho {model.rho:.17g}")
    yield "\n".join([*lines, "w\n"]).encode()
    step = _BLOCK_WEIGHTS // model.weights.shape[1]
    for start in range(0, len(model.weights), step):
        frame, text = pl.DataFrame(model.weights[start : start + step] + 0.0, orient="row"), io.BytesIO()
        frame.write_csv(text, include_header=False, separator=" ", line_terminator=" \n")
        yield text.getvalue()


def index_zero(name: str) -> InputError:
    return InputError(f"{name}: a LIBLINEAR model has no place for index 0. Number the features from 1.")


def is_liblinear_model(path: PathLike) -> bool:
    with suppress(OSError, TypeError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as stream:
                return stream.read(64).removeprefix(BOM_UTF8).lstrip().startswith(_FIRST_WORD)
    return False


def read_model(path: PathLike) -> LiblinearModel:
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as stream:
            return _read(stream)
    except FileNotFoundError:
        raise ModelFileError(f"{path}: there is no such file. Check the path.") from None
    except OSError as error:
        raise ModelFileError(f"{path}: the model cannot be read. {error.strerror}.") from None
    except _FormatError as error:
        raise ModelFileError(f"{path}: {error}") from None


class _FormatError(Exception):
    def __init__(self, cause: str, remedy: str = "Copy it again, or train it again.") -> None:
        super().__init__(f"this is not a usable LIBLINEAR model, as {cause}. {remedy}")


def _read(stream: TextIO) -> LiblinearModel:
    header = _read_header(stream)
    solver = next((key for key, name in SOLVER_NAMES.items() if [name] == header["solver_type"]), None)
    if solver is None:
        raise _FormatError("its solver_type is none of LIBLINEAR 2.50's")
    n_classes = _wholes(header, "nr_class", 1, MAX_CLASSES)[0]
    labels: tuple[int, ...] = ()
    if solver not in (*REGRESSION, ONE_CLASS):
        labels = _wholes(header, "label", -MAX_LABEL - 1, MAX_LABEL, n_classes)
        if len(set(labels)) < n_classes:
            raise _FormatError("it repeats a label")
    elif n_classes != 2:
        raise _FormatError("its solver_type needs nr_class 2")
    bias, rho = _numbers(header, "bias")[0], _numbers(header, "rho")[0] if solver == ONE_CLASS else 0.0
    n_rows = _wholes(header, "nr_feature", 0, MAX_COLUMNS)[0] + (bias >= 0)
    n_planes = 1 if n_classes == 2 and solver != CRAMMER_SINGER else n_classes
    if n_rows * n_planes > MAX_WEIGHTS:
        raise _FormatError(f"it declares {n_rows * n_planes:,} weights, over the limit of {MAX_WEIGHTS:,}")
    weights = _read_weights(stream, n_rows * n_planes).reshape(n_rows, n_planes)
    return LiblinearModel(solver, labels, weights, bias, rho)


def _read_header(stream: TextIO) -> dict[str, list[str]]:
    header: dict[str, list[str]] = {}
    for number in range(1, 4 * len(_HEADER_WORDS)):
        words = stream.readline(_BLOCK_BYTES).split()
        if not words:
            continue
        if not header and words[0] != "solver_type":
            raise _FormatError(
                "it does not begin with solver_type",
                "Check the order of the files. A separatrix model needs `separatrix export --to liblinear`.",
            )
        if words == ["w"]:
            return header
        if words[0] not in _HEADER_WORDS or words[0] in header:
            raise _FormatError(f"line {number} is unknown or repeated")
        header[words[0]] = words[1:]
    raise _FormatError("it ends before its weights")


def _numbers(header: dict[str, list[str]], name: str, count: int = 1) -> list[float]:
    with suppress(KeyError, ValueError):
        numbers = list(map(float, header[name]))
        if len(numbers) == count and all(map(math.isfinite, numbers)):
            return numbers
    raise _FormatError(f"it needs a line `{name}` with {'a number' if count == 1 else f'{count:,} numbers'}")


def _wholes(
    header: dict[str, list[str]], name: str, least: int, most: int, count: int = 1
) -> tuple[int, ...]:
    numbers = _numbers(header, name, count)
    if not all(number.is_integer() and least <= number <= most for number in numbers):
        raise _FormatError(f"its {name} must be whole, and from {least:,} to the limit of {most:,}")
    return tuple(map(int, numbers))


def _read_weights(stream: TextIO, count: int) -> Floats:
    """Memory grows with what the file holds, never with what it claims."""
    parts, found, unfinished = [np.empty(0)], 0, ""
    while block := stream.read(_BLOCK_BYTES):
        words = (unfinished + block).split()
        unfinished = "" if block[-1:].isspace() else words.pop()
        try:
            parts.append(np.fromiter(map(float, words), np.float64, len(words)))
        except ValueError:
            raise _FormatError("a weight is not a number") from None
        if len(unfinished) >= _BLOCK_BYTES or not np.isfinite(parts[-1]).all():
            raise _FormatError("a weight is not a finite number")
        if (found := found + len(words)) > count:
            raise _FormatError(f"it holds more than the {count:,} weights that it declares")
    if unfinished:
        raise _FormatError("its last line has no line break, and may be cut short")
    if found < count:
        raise _FormatError(f"it is cut short, with {found:,} of its {count:,} weights")
    return np.concatenate(parts)
