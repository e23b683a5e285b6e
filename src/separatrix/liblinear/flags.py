"""LIBLINEAR's flags. `-w` carries a label, as in `-w-1 2`, so no usual parser fits."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from separatrix.core.errors import InputError
from separatrix.io.liblinear import ONE_CLASS, SOLVER_NAMES
from separatrix.io.notes import note, quoted

_FREE_BIAS_SOLVERS = (0, 2, 5, 6, 11)
_SEARCH_SOLVERS = (0, 2, 11)
_SIZE = "a number from 1e-100 to 1e100"


@dataclass(frozen=True)
class Training:
    """None stands for a flag that was not given, where that differs from any value."""

    data: str
    model: str
    solver: int = 1
    cost: float | None = None
    tube: float | None = None
    nu: float = 0.5
    epsilon: float | None = None
    bias: float = -1.0
    has_free_bias: bool = False
    class_weights: dict[int, float] = field(default_factory=dict)
    folds: int | None = None
    searches: bool = False
    is_quiet: bool = False


@dataclass(frozen=True)
class Predicting:
    data: str
    model: str
    output: str
    wants_probabilities: bool = False
    is_quiet: bool = False


def _is_size(number: float) -> bool:
    return 1e-100 <= number <= 1e100


_VALUES: dict[str, tuple[Callable[[float], bool], str]] = {
    "-s": (SOLVER_NAMES.__contains__, "a solver: 0 to 7, 11 to 13, or 21"),
    "-c": (_is_size, _SIZE),
    "-w": (_is_size, _SIZE),
    "-p": (lambda p: 0 <= p <= 1e100, "a number from 0 to 1e100"),
    "-n": (lambda nu: 1e-100 <= nu <= 1, "a share of the rows, above 0 and at most 1"),
    "-e": (lambda epsilon: epsilon > 0, "a number above 0"),
    "-B": (lambda bias: bias <= 0 or _is_size(bias), f"{_SIZE}, or -1 for no bias"),
    "-v": (lambda folds: folds >= 2 and folds.is_integer(), "a whole number of folds, at least 2"),
    "-b": ((0, 1).__contains__, "0 or 1"),
}


def training_flags(words: list[str]) -> Training:
    pairs, files = _split(words, "train", r"-[scpneBv]|-w[-+]?[0-9]{1,10}", "-[RCq]")
    if len(files) not in (1, 2):
        raise InputError("Give the flags, then a training file, then perhaps a model file. See train --help.")
    given, class_weights = dict(pairs), dict[int, float]()
    for flag, weight in pairs:
        if flag.startswith("-w"):
            class_weights[int(flag[2:])] = class_weights.get(int(flag[2:]), 1) * weight
    searches = "-C" in given
    if searches and "-s" not in given:
        note("No solver was named, so -C searches with -s 2.")
    flags = Training(
        data=files[0],
        model=files[1] if len(files) == 2 else f"{Path(files[0]).name}.model",
        solver=int(given.get("-s", 2 if searches else 1)),
        cost=given.get("-c"),
        tube=given.get("-p"),
        nu=given.get("-n", 0.5),
        epsilon=given.get("-e"),
        bias=given.get("-B", -1.0),
        has_free_bias="-R" in given,
        class_weights=class_weights,
        folds=int(given["-v"]) if "-v" in given else 5 if searches else None,
        searches=searches,
        is_quiet="-q" in given,
    )
    _check(flags)
    return flags


def predicting_flags(words: list[str]) -> Predicting:
    pairs, files = _split(words, "predict", "-b", "-q")
    if len(files) != 3:
        raise InputError("Give the flags, then a test file, a model file and an output file, in that order.")
    given = dict(pairs)
    return Predicting(files[0], files[1], files[2], bool(given.get("-b")), "-q" in given)


def _split(
    words: list[str], command: str, with_value: str, alone: str
) -> tuple[list[tuple[str, float]], list[str]]:
    """Return each flag with its value, in order, and the file names."""
    pairs, files, rest = [], [], iter(words)
    for word in rest:
        if word == "-" or not word.startswith("-"):
            files.append(word)
        elif re.fullmatch(alone, word):
            pairs.append((word, 1.0))
        elif re.fullmatch(with_value, word):
            pairs.append((word, _value(word, next(rest, ""))))
        else:
            raise InputError(f"{quoted(word)} is not a flag of {command}. See {command} --help.")
    return pairs, files


def _value(flag: str, word: str) -> float:
    is_allowed, allowed = _VALUES[flag[:2]]
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and is_allowed(number)):
        raise InputError(f"{flag} takes {allowed}, not {quoted(word)}.")
    return number


def _check(flags: Training) -> None:
    if flags.has_free_bias and flags.bias != 1:
        raise InputError("-R frees the bias from the penalty, and needs -B 1 beside it.")
    if flags.has_free_bias and flags.solver not in _FREE_BIAS_SOLVERS:
        raise InputError("-R works with -s 0, 2, 5, 6 and 11. Choose one of them, or leave out -R.")
    if flags.searches and flags.solver not in _SEARCH_SOLVERS:
        raise InputError("-C works with -s 0, 2 and 11. Choose one of them, or use -v.")
    if flags.solver == ONE_CLASS and flags.bias >= 0:
        raise InputError("-s 21 finds an offset of its own. Leave out -B.")
    if not all(map(_is_size, flags.class_weights.values())):
        raise InputError(f"The weights given for one label must multiply to {_SIZE}.")
