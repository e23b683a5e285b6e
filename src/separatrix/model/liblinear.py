"""A LIBLINEAR model file, opened as a model of ours."""

from separatrix.core.errors import ModelFileError
from separatrix.io.files import PathLike
from separatrix.io.liblinear import LOGISTIC, REGRESSION, read_model
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LABEL_COLUMN, LibsvmInputs
from separatrix.model.links import Logit, NormalisedSigmoids
from separatrix.model.model import Model
from separatrix.model.quantity import Quantity


def load_liblinear(path: PathLike) -> Model:
    file = read_model(path)
    if len(file.labels) == 1 or not file.n_features:
        raise ModelFileError(
            f"{path}: this LIBLINEAR model has {'one class' if file.n_features else 'no features'}, so it "
            f"gives every row the same answer. Only `separatrix liblinear predict` applies it."
        )
    inputs = LibsvmInputs(file.n_features, index_base=1)
    if file.solver in REGRESSION:
        return Model(inputs, file.linear(), Quantity(LABEL_COLUMN))
    # The file's order stays, as it settles ties. Which label came first in training says nothing of its role.
    is_pair = len(file.classes) == 2
    positive = str(max(file.classes)) if is_pair and file.classes[0] > file.classes[1] else None
    classes = Classes(LABEL_COLUMN, tuple(map(str, file.classes)), "integer", positive=positive)
    link = Logit() if is_pair else NormalisedSigmoids()
    return Model(inputs, file.linear(), classes, link if file.solver in LOGISTIC else None)
