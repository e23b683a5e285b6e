"""The result of training, laid out for a terminal."""

import shlex

from separatrix.cli.console import say, show, text
from separatrix.cli.metrics_report import metrics_lines
from separatrix.core.blocks import Line
from separatrix.core.wording import printable
from separatrix.model.account import training
from separatrix.model.account.data import Result, copies, name_of, roles, what_was_read


def show_training(summary: Result, inference: object, data: str, saved_as: str | None) -> None:
    show(*what_was_read(summary, name_of(data)), *roles(summary), Line(), *training.method(summary))
    if inference:
        say()
        for line in str(inference).splitlines():
            print(f"  {printable(line)}".rstrip())  # Its columns must not be wrapped.
    show(training.errors(summary))
    for metric in metrics_lines(summary, with_error=False):
        say(metric)
    show(Line(), Line(training.JUDGES_THE_METHOD), *copies(summary), *training.verdict(summary))
    if saved_as:
        say("Saved. To use it: ", text(f"separatrix predict {shlex.quote(saved_as)} NEW_DATA", "bold"))
    else:
        say("To keep the model, add ", text("-o model.sx", "bold"))
