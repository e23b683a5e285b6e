"""A comparison of learners, laid out for a terminal."""

from separatrix.cli.console import show
from separatrix.core.blocks import Line
from separatrix.evaluation.comparison import TIES
from separatrix.model.account.data import Result, name_of, what_was_read
from separatrix.workflow.comparison_account import advice, ranking


def show_comparison(result: Result, data: str) -> None:
    show(*what_was_read(result, name_of(data)), Line(), *ranking(result), Line(), Line(TIES), advice(result))
