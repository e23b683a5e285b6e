"""The inputs of a model that was trained on images or sound: what it measures, and on what scale."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.threads import blocks
from separatrix.core.types import Bools, Floats
from separatrix.features.image import ImageMeasures
from separatrix.features.sound import SoundMeasures
from separatrix.io.folders import CLASS_COLUMN, Folder, class_of, file_table, refuse_parts_as_classes, shown
from separatrix.io.notes import counted
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source, is_path
from separatrix.model.batch import Batch
from separatrix.model.media_measuring import Measures, measure

_BLOCK_ROWS = 512


@dataclass(frozen=True, eq=False)
class MediaInputs:
    """A feature is (measure - mean) / deviation."""

    measures: Measures
    mean: Floats
    # One value for each group of like measures, so a corner that is nearly always blank is not magnified.
    deviation: Floats

    def __post_init__(self) -> None:
        if not self.mean.shape == self.deviation.shape == (sum(self.measures.groups),):
            raise ValueError("There must be a mean and a deviation for each measure.")
        if not (np.isfinite(self.mean).all() and (self.deviation > 0).all()):
            raise ValueError("Means must be finite, and deviations positive.")

    @classmethod
    def fit(cls, measures: Measures, values: Floats, rows: Bools) -> Self:
        """Learn from the chosen rows alone, without copying them all."""
        chosen = np.flatnonzero(rows)
        mean, square = np.zeros((2, values.shape[1]))
        for part in blocks(slice(0, len(chosen)), _BLOCK_ROWS):
            block = values[chosen[part]].astype(np.float64)
            mean += block.sum(axis=0) / len(chosen)
            square += np.einsum("ij,ij->j", block, block) / len(chosen)
        variances = np.split(np.maximum(square - mean**2, 0), np.cumsum(measures.groups)[:-1])
        deviation = np.repeat([np.sqrt(group.mean()) for group in variances], measures.groups)
        # Where training files hardly differ, as in loudness once normalised, new ones would be far out.
        deviation = np.maximum(deviation, measures.least_deviation)
        return cls(measures, mean.astype(np.float32), deviation.astype(np.float32))

    @property
    def width(self) -> int:
        return len(self.mean)

    def names(self) -> list[str]:
        return self.measures.names()

    def encode(self, values: Floats) -> Floats:
        features = values - self.mean
        features /= self.deviation
        return features

    def batches(self, source: Source, target: str, options: ReadOptions) -> Iterator[Batch]:
        """One batch, so that a damaged file is found before any answer is written."""
        if is_path(source) and Path(source).is_dir():
            folder = Folder.scan(source)
            names = folder.choose(self.measures.noun)
            paths, table = folder.paths(names), file_table(folder.path, names, list(map(class_of, names)))
        else:
            paths = self._paths(source)
            table = file_table(paths[0] if len(paths) == 1 else "The list", paths, [None] * len(paths))
        yield Batch(table, self.encode(measure_all(self.measures, paths)))

    def locate(self, table: Table, name: str) -> str:
        """Return the column of true classes."""
        classes = table[CLASS_COLUMN].drop_nulls().unique().sort().to_list()
        if not classes:
            raise InputError(
                f"{table.source}: there are no true classes. Name a folder with a subfolder for each class."
            )
        refuse_parts_as_classes(table.source, classes)
        return CLASS_COLUMN

    def _paths(self, source: Any) -> list[str]:
        is_list = isinstance(source, Iterable) and not (
            isinstance(source, Mapping) or hasattr(source, "columns")
        )
        paths = list(source) if is_list and not is_path(source) else [source]
        if not (paths and all(map(is_path, paths))):
            raise InputError(
                f"This model is for {self.measures.noun}s. Give it a folder, a file, or a list of files."
            )
        return list(map(os.fspath, paths))


def measure_all(measures: Measures, items: Sequence[Any]) -> Floats:
    """Skip nothing, as the rows would no longer line up with the items."""
    measured = measure(measures, items)
    if measured.faults:
        which = measured.describe_faults(
            lambda row: shown(os.fspath(items[row])) if is_path(items[row]) else f"item {row}"
        )
        count = len(measured.faults)
        raise InputError(
            f"Cannot read {counted(count, measures.noun)}: {which}. "
            f"Repair or remove {'it' if count == 1 else 'them'}."
        )
    return measured.values


MEDIA_KINDS: dict[str, Any] = {"media": MediaInputs, "image": ImageMeasures, "sound": SoundMeasures}
