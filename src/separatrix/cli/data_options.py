"""The options with which `train` and `compare` read rows and divide them into folds."""

from typing import Annotated

from typer import Option

Target = Annotated[
    str | None, Option(metavar="COL", help="The column to predict: its name, or its number from 1.")
]
Task = Annotated[
    str | None, Option(metavar="KIND", help="classification or regression. Guessed from the target.")
]
Group = Annotated[
    str | None,
    Option(metavar="COL", help="Keep rows alike in this column, such as a customer's, in one fold."),
]
Time = Annotated[
    str | None, Option(metavar="COL", help="Test only on rows later in this column than those learned from.")
]
Folds = Annotated[int | None, Option(metavar="N", help="How many folds to test on. Default 5.")]
Seed = Annotated[int, Option(metavar="N", help="Shuffles the folds.")]
Number = Annotated[list[str] | None, Option(metavar="COL", help="Read as numbers. Repeatable.")]
Category = Annotated[list[str] | None, Option(metavar="COL", help="Read as categories. Repeatable.")]
Date = Annotated[list[str] | None, Option(metavar="COL", help="Read as dates. Repeatable.")]
Text = Annotated[list[str] | None, Option(metavar="COL", help="Read as free text. Repeatable.")]
Ignore = Annotated[list[str] | None, Option(metavar="COL", help="Leave out. Repeatable.")]
Bends = Annotated[
    bool | None,
    Option(
        "--bends/--no-bends", help="Let numbers have curved effects. By default, only if that tests better."
    ),
]
Degree = Annotated[int, Option(metavar="N", help="Add the numbers' powers and products, up to this degree.")]
Interact = Annotated[
    list[str] | None, Option(metavar="A:B", help="Add the product of these columns. Repeatable.")
]
