"""The sample as examples, read as any table is, and the reader that applies its roles to all rows."""

import warnings
from dataclasses import replace

import numpy as np

from separatrix.io.files import PathLike
from separatrix.io.libsvm import LibsvmFile
from separatrix.io.notes import DataWarning
from separatrix.model.libsvm_inputs import LABEL_COLUMN, LibsvmInputs
from separatrix.model.table_inputs import TableInputs
from separatrix.roles.columns import CategoryColumn, DateColumn, NumberColumn
from separatrix.roles.guess import as_list
from separatrix.workflow.examples import Examples, Named, libsvm_examples
from separatrix.workflow.large.limits import refuse_large_model
from separatrix.workflow.large.pieces import Piece
from separatrix.workflow.large.rows import Reader, in_columns, without_values
from separatrix.workflow.large.sample import Census
from separatrix.workflow.plan import FOLDS
from separatrix.workflow.request import Request


def examples_of(
    sample: Piece, census: Census, request: Request, target: str | int, first_file: PathLike, memory: int
) -> Examples:
    if sample.X is not None:
        inputs = LibsvmInputs(max(census.highest + 1 - census.lowest, 0), census.lowest)
        refuse_large_model(inputs.width, 1, memory)
        file = LibsvmFile(
            in_columns(sample.X, inputs), sample.table[LABEL_COLUMN].to_numpy(), census.lowest, 0
        )
        return libsvm_examples(file, first_file, request.task)
    with warnings.catch_warnings():  # These two count rows, so they are told later, of all rows.
        warnings.filterwarnings(
            "ignore", r"(?s).* (has no label\. Left out|names no group\. Took) ", DataWarning
        )
        return request.examples(sample.table, Named(target, request.group))


def reader_of(examples: Examples, sample: Piece, request: Request) -> Reader:
    inputs, _ = examples.recipes[0].featurise(np.ones(len(examples.target.y), bool))
    assert isinstance(inputs, TableInputs | LibsvmInputs)
    used = [each for each in examples.columns if isinstance(each, NumberColumn | CategoryColumn | DateColumn)]
    reader = Reader(
        examples.target.output,
        replace(inputs, features=()) if isinstance(inputs, TableInputs) else inputs,
        [without_values(column) for column in used],
        frozenset(map(sample.table.find, as_list(request.number))),
        dict(sample.table.marks_read),
        examples.dependence.group_column,
        request.folds or FOLDS,
        request.seed,
    )
    return reader.judging_copies_by(sample, examples.dependence.copied_rows > 0)
