"""`separatrix plot`: the list of pictures."""

import typer

from separatrix.cli.plot_learners import best_of_k, boundary, learning_curve, overfitting, perceptron
from separatrix.cli.plot_models import confusion, effects, of_scores, weights

plot = typer.Typer(
    name="plot", no_args_is_help=True, rich_markup_mode=None, help="Draw a learner or a saved model."
)
for command in (boundary, perceptron, best_of_k, learning_curve, overfitting, weights, effects, confusion):
    plot.command()(command)
for name, purpose in {
    "roc": "A saved model's recall against its false alarms.",
    "precision-recall": "A saved model's precision against its recall.",
    "calibration": "How often a saved model's probabilities come true.",
}.items():
    plot.command(name, help=purpose)(of_scores(name.replace("-", "_")))
