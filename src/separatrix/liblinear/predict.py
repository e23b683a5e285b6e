"""LIBLINEAR's `predict`."""

from collections.abc import Iterator

import numpy as np

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.types import Floats
from separatrix.io.atomic import check_output, write_atomically
from separatrix.io.files import name_of
from separatrix.io.liblinear import LOGISTIC, REGRESSION, LiblinearModel, index_zero, read_model
from separatrix.io.libsvm_batches import read_libsvm_batches
from separatrix.io.notes import counted, note
from separatrix.liblinear.flags import Predicting
from separatrix.liblinear.scores import accuracy, squared_correlation, squared_error
from separatrix.model.links import Logit, NormalisedSigmoids

_BLOCK_SCORES = 1 << 18


def predict(flags: Predicting) -> list[str]:
    """Write the output file, and return the result lines."""
    check_output(flags.output, flags.data, flags.model)
    model = read_model(flags.model)
    if flags.wants_probabilities and model.solver not in LOGISTIC:
        raise InputError(f"{flags.model}: only -s 0, 6 and 7 give probabilities. Leave out -b 1.")
    truths, answers = [], []
    with write_atomically(flags.output) as stream:
        if flags.wants_probabilities:
            stream.write(f"labels {' '.join(map(str, model.labels))}\n".encode())
        for truth, scores in _scored(flags, model):
            truths.append(truth)
            answers.append(model.answers(scores))
            chances = (
                _probabilities(model, scores) if flags.wants_probabilities else np.empty((len(truth), 0))
            )
            line = "%.17g" + " %g" * chances.shape[1] + "\n"
            numbers = np.column_stack([answers[-1], chances]).ravel().tolist()
            stream.write((line * len(truth) % tuple(numbers)).encode())
    return [] if flags.is_quiet else _result_lines(model, np.concatenate(truths), np.concatenate(answers))


def _scored(flags: Predicting, model: LiblinearModel) -> Iterator[tuple[Floats, Floats]]:
    """Yield labels and scores. Index 0 gets a column, so that a file that counts from there is caught."""
    linear, name, rows, ignored = model.linear(), name_of(flags.data), 0, 0
    linear = LinearModel(np.pad(linear.weights.T, ((1, 0), (0, 0))).T, linear.bias)
    step = _BLOCK_SCORES // len(linear.bias)
    for batch in read_libsvm_batches(flags.data, model.n_features + 1, index_base=0):
        if not batch.X.indices.all():
            raise index_zero(name)
        for start in range(0, len(batch.labels), step):
            X = batch.X if len(batch.labels) <= step else batch.X[start : start + step]
            yield batch.labels[start : start + step], linear.checked_scores(X)
        rows, ignored = rows + len(batch.labels), ignored + batch.ignored_values
        progress.report(f"Predicted {rows:,} rows")
    if ignored and not flags.is_quiet:
        note(
            f"{name}: ignored {counted(ignored, 'value')} beyond the model's last index, {model.n_features}."
        )


def _probabilities(model: LiblinearModel, scores: Floats) -> Floats:
    """Return a column for each label, in the file's order."""
    if len(model.labels) == 2:
        return Logit()(-scores)
    return NormalisedSigmoids()(scores.reshape(len(scores), -1))


def _result_lines(model: LiblinearModel, truth: Floats, answers: Floats) -> list[str]:
    if model.solver not in REGRESSION:
        return [
            f"Accuracy = {accuracy(truth, answers):g}% ({np.count_nonzero(truth == answers)}/{len(truth)})"
        ]
    return [
        f"Mean squared error = {squared_error(truth, answers):g} (regression)",
        f"Squared correlation coefficient = {squared_correlation(truth, answers):g} (regression)",
    ]
