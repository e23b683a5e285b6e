"""The options of `train` that choose and adjust the learner. One that is left out is None."""

from typing import Annotated

from typer import Option

Learner = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="logistic (the default for classes), svm, perceptron, naive-bayes, least-squares, "
        "ridge (the default for a quantity), lasso, elastic-net, rule, min-error or random.",
    ),
]
Positive = Annotated[
    str | None, Option(metavar="LABEL", help="The class to be found, for precision, recall and --cost.")
]
Cost = Annotated[
    float | None,
    Option(metavar="NUMBER", help="How many false alarms one missed positive is worth. Sets the threshold."),
]
C = Annotated[
    float | None,
    Option(
        "-C",
        metavar="NUMBER",
        help="logistic, svm: smaller values hold the weights nearer 0. Tuned if left out.",
    ),
]
Alpha = Annotated[
    float | None,
    Option(
        metavar="NUMBER",
        help="ridge, lasso, elastic-net: larger values hold the weights nearer 0. naive-bayes: smoothing. "
        "Tuned if left out.",
    ),
]
Penalty = Annotated[
    str | None, Option(metavar="NAME", help="logistic: l2, l1, elastic-net or none. svm: l2 or l1.")
]
L1Ratio = Annotated[
    float | None, Option(metavar="NUMBER", help="The share of L1 in an elastic net. Default 0.5.")
]
Loss = Annotated[
    str | None,
    Option(metavar="NAME", help="svm: squared-hinge or hinge; for a quantity, absolute or squared."),
]
MultiClass = Annotated[
    str | None, Option(metavar="NAME", help="svm: ovr (each class against the rest) or crammer-singer.")
]
Epsilon = Annotated[
    float | None,
    Option(metavar="NUMBER", help="svm for a quantity: a miss this small, in its units, is free. Default 0."),
]
Probabilities = Annotated[
    bool, Option("--probabilities", help="svm, perceptron: add probabilities, calibrated out of fold.")
]
Kind = Annotated[str | None, Option(metavar="NAME", help="rule: m-of-n, conjunction or disjunction.")]
MaxTerms = Annotated[int | None, Option(metavar="N", help="rule: the most conditions to use. Default 3.")]
NoNegations = Annotated[bool, Option("--no-negations", help="rule: use no term with <= or 'is not'.")]
TimeLimit = Annotated[
    float | None,
    Option(metavar="SECONDS", help="rule, min-error: the time for all searches, folds included. Default 10."),
]
Draws = Annotated[
    int | None, Option("-k", metavar="N", help="random: how many planes to draw. Default 1000.")
]
Variant = Annotated[str | None, Option(metavar="NAME", help="perceptron: pocket, averaged or plain.")]
