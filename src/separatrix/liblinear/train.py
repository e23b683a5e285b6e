"""LIBLINEAR's `train`."""

from collections.abc import Iterator

from separatrix.io.atomic import check_output, write_atomically
from separatrix.io.liblinear import model_text
from separatrix.liblinear.fitting import fit, result_lines
from separatrix.liblinear.flags import Training
from separatrix.liblinear.folds import draw_folds
from separatrix.liblinear.problems import read_problem
from separatrix.liblinear.validation import cross_validate, search


def train(flags: Training) -> Iterator[str]:
    """Yield the result lines. With -v or -C there is no model file."""
    if flags.folds:
        problem = read_problem(flags)
        yield from (search if flags.searches else cross_validate)(problem, draw_folds(problem, flags.folds))
        return
    check_output(flags.model, flags.data)
    problem = read_problem(flags)
    solutions = fit(problem, problem.cost)
    model = problem.model(solutions)
    with write_atomically(flags.model) as stream:
        stream.writelines(model_text(model))
    if not flags.is_quiet:
        yield from result_lines(problem, solutions)
