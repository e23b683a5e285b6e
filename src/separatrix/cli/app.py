"""The list of commands."""

from typing import Annotated

import typer

from separatrix import __version__
from separatrix.cli.compare import compare
from separatrix.cli.evaluate import evaluate
from separatrix.cli.explain import explain
from separatrix.cli.export import export
from separatrix.cli.liblinear import run as run_liblinear
from separatrix.cli.plot import plot
from separatrix.cli.predict import predict
from separatrix.cli.separable import separable
from separatrix.cli.train import train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (train, predict, evaluate, compare, explain, export, separable):
    app.command()(command)
app.add_typer(plot)


@app.command(
    add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
def liblinear(context: typer.Context) -> None:
    """Train and predict with LIBLINEAR's own flags and files."""
    run_liblinear(context.args)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"separatrix {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Fast linear learners: one command from a file to a trustworthy model."""
