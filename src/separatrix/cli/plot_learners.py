"""The `separatrix plot` commands that learn from rows, which are made up if there is no file."""

from typing import Annotated

from typer import Option

import separatrix as sx
from separatrix.cli.data_options import Bends, Degree, Group, Ignore, Target, Task, Time
from separatrix.cli.learner_options import Learner
from separatrix.cli.options import DateOrder, Decimal, Encoding, Sheet
from separatrix.cli.plot_options import Columns, DataOrToy, Output, Positive, Seed, drawing, reading
from separatrix.core.errors import InputError


def boundary(
    output: Output,
    data: DataOrToy = None,
    target: Target = None,
    model: Annotated[
        str | None, Option(metavar="FILE", help="Draw this saved model, and train none.")
    ] = None,
    columns: Columns = None,
    ignore: Ignore = None,
    learner: Learner = None,
    degree: Degree = 1,
    bends: Bends = False,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
) -> None:
    """The classes' regions, the rows and the mistakes."""
    with drawing(output, data, model) as write:
        from separatrix.workflow.plot_data import Lesson

        options = reading(encoding, decimal, date_order, sheet)
        if model is None:
            toy = "curve" if degree > 1 or bends else "overlapping"
            lesson = Lesson(data, target, (toy, 120), columns or (), ignore or (), seed, options)
            trained, rows, options = lesson.classifier(learner=learner, degree=degree, bends=bends)
            write(sx.plot.boundary(trained, rows, **options))
        elif data is None or target or columns or ignore or learner or degree != 1 or bends:
            raise InputError("--model needs DATA to draw, and none of the options for training.")
        else:
            write(sx.plot.boundary(sx.load(model), data, **options))


def perceptron(
    output: Annotated[
        str, Option("-o", "--output", metavar="FILE", help="A .gif, or for the last frame a .png or .svg.")
    ],
    data: DataOrToy = None,
    target: Target = None,
    columns: Columns = None,
    positive: Positive = None,
    frames: Annotated[int, Option(metavar="N", help="The most updates to show.")] = 40,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """The perceptron's updates, as an animation."""
    with drawing(output, data, moves=True) as write:
        from separatrix.workflow.plot_data import Lesson

        options = reading(encoding, decimal, None, sheet)
        X, y = Lesson(data, target, ("apart", 40), columns or (), (), seed, options).two_classes(positive)
        write(sx.plot.perceptron(sx.Perceptron(random_state=seed), X, y, frames=frames))


def best_of_k(
    output: Output,
    data: DataOrToy = None,
    target: Target = None,
    k: Annotated[int, Option("-k", metavar="N", help="The most planes to draw.")] = 1000,
    seeds: Annotated[int, Option(metavar="N", help="How many searches make the band.")] = 20,
    ignore: Ignore = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
) -> None:
    """The error of the best of k random planes, against k."""
    with drawing(output, data) as write:
        from separatrix.workflow.plot_data import Lesson

        options = reading(encoding, decimal, date_order, sheet)
        X, y = Lesson(data, target, ("overlapping", 200), (), ignore or (), seed, options).features()
        write(sx.plot.best_of_k(X, y, k, seeds=seeds, seed=seed))


def learning_curve(
    output: Output,
    data: DataOrToy = None,
    target: Target = None,
    task: Task = None,
    learner: Learner = None,
    group: Group = None,
    time: Time = None,
    ignore: Ignore = None,
    degree: Degree = 1,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
) -> None:
    """Training and held-out error, against the number of rows."""
    with drawing(output, data) as write:
        from separatrix.workflow.plot_data import Lesson

        options = reading(encoding, decimal, date_order, sheet)
        options |= {"task": task, "group": group, "time": time, "degree": degree}
        toy = "wave" if task == "regression" else "overlapping"
        lesson = Lesson(data, target, (toy, 400), (), ignore or (), seed, options)
        write(sx.plot.learning_curve(lesson.learning_curve(learner)))


def overfitting(
    output: Output,
    data: DataOrToy = None,
    target: Target = None,
    task: Task = None,
    columns: Columns = None,
    degree: Annotated[int, Option(metavar="N", help="The degree of the flexible curve.")] = 9,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """A line against a flexible curve, with their errors."""
    with drawing(output, data) as write:
        from separatrix.workflow.plot_data import Lesson

        options = reading(encoding, decimal, None, sheet) | {"task": task}
        toy = ("wave", 12) if task == "regression" else ("overlapping", 60)
        estimator, X, y, more = Lesson(data, target, toy, columns or (), (), seed, options).overfitting()
        write(sx.plot.overfitting(estimator, X, y, degree, seed=seed, **more))
