"""The sorts of data that a model can learn from. Each has `width`, `batches` and `locate`."""

from typing import TypeAlias

from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.media_inputs import MediaInputs
from separatrix.model.table_inputs import TableInputs

Inputs: TypeAlias = TableInputs | LibsvmInputs | MediaInputs
