"""Examples from a folder of images or recordings, with a subfolder for each class."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.image import ImageMeasures
from separatrix.io.folders import (
    CLASS_COLUMN,
    SUFFIXES,
    Folder,
    class_of,
    file_table,
    noun_of,
    refuse_parts_as_classes,
    shown,
)
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.tables import Source, is_path
from separatrix.model.media_inputs import MediaInputs
from separatrix.model.media_measuring import measure, sound_measures_for, without_unused_colour
from separatrix.workflow.dependence import Dependence
from separatrix.workflow.examples import Examples, Recipe
from separatrix.workflow.target import read_target
from separatrix.workflow.task import CLASSIFICATION

_LAYOUT = "Put each class's files in a subfolder named after it."


def is_media_source(data: Source) -> bool:
    """One image or recording counts too, so that it is refused as such and not as a bad table."""
    return is_path(data) and (Path(data).is_dir() or noun_of(Path(data).name) is not None)


def read_media_examples(data: Source, task: str | None = None) -> Examples:
    """Subfolders are classes, unless `task` asks for their names to be read as quantities."""
    if not Path(data).is_dir():
        raise InputError(f"{data}: training on images or sound needs a folder. {_LAYOUT}")
    folder = Folder.scan(data)
    refuse_parts_as_classes(folder.path, folder.subfolders)
    noun = _kind_of_files(folder)
    names = _in_subfolders(folder, noun)
    _refuse_one_class(folder, names, noun)

    paths = folder.paths(names)
    measures = ImageMeasures() if noun == ImageMeasures.noun else sound_measures_for(paths)
    measured = measure(measures, paths)
    kept = np.ones(len(names), bool)
    if measured.faults:
        which = measured.describe_faults(lambda row: quoted(shown(names[row])))
        kept[list(measured.faults)] = False
        names = [name for name, is_kept in zip(names, kept, strict=True) if is_kept]
        skipped = f"{counted(len(measured.faults), noun)} that cannot be read: {which}."
        if len(set(map(class_of, names))) < 2:
            raise InputError(f"{folder.path}: fewer than two classes are left without the {skipped}")
        note(f"{folder.path}: skipped {skipped}")
    _tell_of_empty_classes(folder, names, noun)

    table = file_table(folder.path, names, list(map(class_of, names)))
    target, labelled = read_target(table, CLASS_COLUMN, task or CLASSIFICATION, role=None)
    kept[kept] = labelled
    measures, values = without_unused_colour(
        measures, measured.values if kept.all() else measured.values[kept]
    )

    def featurise(rows: Bools) -> tuple[MediaInputs, Floats]:
        inputs = MediaInputs.fit(measures, values, rows)
        return inputs, inputs.encode(values)

    copies = _copies(values)
    if not copies.any():
        raise InputError(f"{folder.path}: all the {noun}s are alike, so there is nothing to learn from.")
    return Examples(target, [], [Recipe(noun, featurise)], Dependence.of_copies([copies]))


def _kind_of_files(folder: Folder) -> str:
    """Files beside the subfolders, such as a preview image, have no say unless there are no others."""
    names = [name for name in folder.names if class_of(name) and noun_of(name)] or folder.names
    counts = Counter(filter(None, map(noun_of, names)))
    if not counts:
        raise folder.nothing_found(list(SUFFIXES))
    if len(counts) > 1:
        (usual, many), (odd, few) = counts.most_common()
        example = next(name for name in names if noun_of(name) == odd)
        raise InputError(
            f"{folder.path}: there is a mix of {counted(many, usual)} and {counted(few, odd)}, such as "
            f"{quoted(shown(example))}. A model learns from one kind: move the other out."
        )
    return next(iter(counts))


def _in_subfolders(folder: Folder, noun: str) -> list[str]:
    names = folder.choose(noun)
    loose = [quoted(shown(name)) for name in names if class_of(name) is None]
    if len(loose) == len(names):
        raise InputError(
            f"{folder.path}: the {noun}s are in no subfolder, so they have no classes. {_LAYOUT}"
        )
    if loose:
        note(f"{folder.path}: skipped {counted(len(loose), noun)} in no subfolder ({listed(loose, most=3)}).")
    return [name for name in names if class_of(name)]


def _refuse_one_class(folder: Folder, names: Sequence[str], noun: str) -> None:
    if len(set(map(class_of, names))) == 1:
        only, _, rest = shown(names[0]).partition("/")
        advice = (
            f"If the classes are inside it, train on {Path(folder.path, only)}." if "/" in rest else _LAYOUT
        )
        raise InputError(
            f"{folder.path}: only the subfolder {quoted(only)} holds {noun}s, and training needs two or more "
            f"classes. {advice}"
        )


def _tell_of_empty_classes(folder: Folder, names: Sequence[str], noun: str) -> None:
    filled = set(map(class_of, names))
    if empty := [quoted(shown(name)) for name in folder.subfolders if name not in filled]:
        note(
            f"{folder.path}: left out {counted(len(empty), 'subfolder')} with no usable {noun}s "
            f"({listed(empty)}). The model has no such class."
        )


def _copies(values: Floats) -> Ints:
    """Equal measures also match a file that was saved again without loss, or with other metadata."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(hashlib.sha256(row.data).digest(), len(numbers)) for row in values])
