"""A model as one Python file: the one-row logic that it uses, and then its description."""

from typing import TYPE_CHECKING

from separatrix import __version__
from separatrix.model.export.plain_description import plain_model
from separatrix.model.export.plain_model import Choice, Indices, PlainModel
from separatrix.model.export.plain_script import main, read_csv, read_libsvm
from separatrix.model.export.python_literals import MOST_ITEMS, Literals
from separatrix.model.export.python_source import source_of
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.model.model import Model

# Nothing of the user's goes into these three texts.
_DOCSTRING = '''"""A linear model from separatrix {version}. It needs Python 3.11 or later, and no package.

Import it for {calls}.
A row is {row}. One that cannot be read without guessing raises ValueError.
Or run it as a script, with --help for its options. The model itself is at the end of this file.
"""
'''
_FUNCTION = '''\
def {name}(row: Row, *, decimal: str | None = None, date_order: str | None = None) -> {returns}:
    """{purpose}"""
    found = MODEL.scores(row, decimal, date_order)
    return {result}
'''
_SCRIPT = """if __name__ == "__main__":
    main(MODEL, {reader})
"""


def to_python(model: "Model") -> str:
    plain, literals = plain_model(model, standalone=True), Literals()
    is_libsvm = isinstance(plain.inputs, Indices)
    reader = read_libsvm if is_libsvm else read_csv
    functions = _functions(plain)
    description = [
        f"INPUTS = {literals.of(plain.inputs)}\n",
        f"OUTPUT = {literals.of(plain.output)}\n",
        f"BIAS = {literals.of(tuple(plain.bias))}\n",
        f"WEIGHTS = {_weights(model, literals)}\n",
        f"MODEL = PlainModel(INPUTS, OUTPUT, BIAS, WEIGHTS, trained_mark={plain.trained_mark!r})\n",
    ]
    docstring = _DOCSTRING.format(
        version=__version__,
        calls=", ".join(f"{name}(row)" for name in functions),
        row="{index: value}" if is_libsvm else "{column: cell}",
    )
    logic = source_of([PlainModel, *literals.used, reader, main])
    pieces = [f"{docstring}\n{logic}", *functions.values(), "\n".join(description)]
    return "\n\n".join([*pieces, _SCRIPT.format(reader=reader.__name__)])


def _functions(plain: PlainModel) -> dict[str, str]:
    by_class = "dict(zip(OUTPUT.classes, {}, strict=True))"
    parts = {"predict": ("Any", "Return the answer for one row.", "OUTPUT.answer(found)")}
    if len(plain.bias) > 1:
        parts["scores"] = "dict[Any, float]", "Return each class's w·x + b.", by_class.format("found")
    else:
        parts["scores"] = "float", "Return w·x + b. Of two classes, it speaks for the second.", "found[0]"
    if isinstance(plain.output, Choice) and plain.output.slope is not None:
        result = by_class.format("OUTPUT.probabilities(found)")
        parts["probabilities"] = "dict[Any, float]", "Return each class's probability.", result
    return {
        name: _FUNCTION.format(name=name, returns=returns, purpose=purpose, result=result)
        for name, (returns, purpose, result) in parts.items()
    }


def _weights(model: "Model", literals: Literals) -> str:
    """Write each weight beside its meaning, unless there are more than anyone would read."""
    inputs, weights = model.inputs, model.linear.weights
    if weights.size > MOST_ITEMS:
        planes = [literals.packed_numbers(plane) for plane in weights]
    else:
        if isinstance(inputs, TableInputs):
            names: list[object] = [name for feature in inputs.features for name in feature.names()]
        else:
            names = list(range(base := getattr(inputs, "index_base", 0), base + inputs.width))
        # `repr` escapes every line break and control character, so a name cannot leave its comment.
        lines = (zip(plane, names, strict=True) for plane in weights.tolist())
        planes = [
            "[\n" + "".join(f"        {w!r},  # {name!r}\n" for w, name in each) + "    ]" for each in lines
        ]
    labels = getattr(model.output, "labels", ())
    titles = [f"    # For {label!r}:\n" for label in labels[-len(planes) :]] or [""]
    return (
        "[\n" + "".join(f"{title}    {plane},\n" for title, plane in zip(titles, planes, strict=True)) + "]"
    )
