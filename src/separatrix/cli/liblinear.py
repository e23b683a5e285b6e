"""`separatrix liblinear`. It reads LIBLINEAR's flags itself, and so starts without Typer."""

from separatrix.cli.status import working
from separatrix.core.errors import InputError

_HELP = """\
Usage: separatrix liblinear train [flags] TRAINING_FILE [MODEL_FILE]
       separatrix liblinear predict [flags] TEST_FILE MODEL_FILE OUTPUT_FILE

Flags of train:
  -s N     The solver (default 1):
              0, 7    logistic regression          6   the same with an L1 penalty
              1, 2    squared hinge SVM            5   the same with an L1 penalty
              3       hinge SVM                    4   Crammer and Singer's SVM
              11, 12  regression, squared loss     13  regression, absolute loss
              21      one-class SVM
  -c COST  The weight C of the loss (default 1).
  -p SIZE  In a regression, residuals up to this size cost nothing (default 0.1).
  -n NU    For -s 21, about the share of rows to call outliers (default 0.5).
  -e EPS   A smaller value stops closer to the optimum. The default is already close.
  -B BIAS  Add a feature of this value to every row (default -1: none).
  -R       With -B 1, do not penalise the bias. For -s 0, 2, 5, 6 and 11.
  -wi W    Multiply C by W for the label i, as in -w1 2 or -w-1 0.5.
  -v N     Print the result of N-fold cross-validation, and write no model.
  -C       Search for the best C (-s 0 and 2), or C and p (-s 11), and write no model.
  -q       Print only the results of -v and -C.

Flags of predict:
  -b 1     Write probabilities too. For -s 0, 6 and 7.
  -q       Print nothing.
"""


def run(words: list[str]) -> None:
    if {"-h", "--help"} & set(words):
        print(_HELP, end="")
        return
    if words[:1] not in (["train"], ["predict"]):
        raise InputError("liblinear is followed by train or predict. See separatrix liblinear --help.")
    with working():
        from separatrix.liblinear.flags import predicting_flags, training_flags

        if words[0] == "train":
            flags = training_flags(words[1:])
            from separatrix.liblinear.train import train

            lines = list(train(flags))
        else:
            from separatrix.liblinear.predict import predict

            lines = predict(predicting_flags(words[1:]))
    for line in lines:
        print(line)
