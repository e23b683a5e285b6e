"""What the report says of a training, an evaluation and a comparison, and in what order."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from separatrix.core.blocks import Block, Line, as_words, caution
from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.evaluation.comparison import TIES
from separatrix.io.atomic import check_output
from separatrix.io.files import PathLike
from separatrix.model.account import metrics, training
from separatrix.model.account.data import Result, copies, name_of, roles, what_was_read
from separatrix.model.classes import Classes
from separatrix.model.explain.weights import Weights
from separatrix.model.model import Model
from separatrix.model.scored_rows import ScoredRows
from separatrix.plots.report import pictures
from separatrix.plots.report.page import Page, Section, Tile
from separatrix.plots.report.slider import slider_of
from separatrix.workflow.comparison_account import advice, headline, ranking

_LONGEST_TABLE = 1000
_MEANING_OF_RMSE = (
    "RMSE is the size of a typical miss, in the target's own units, with large misses counting for more. "
    "R² is 1 for perfect answers, and 0 for answers no better than the mean."
)
_ASSOCIATION = "These say how the model reaches its answers. They do not show that a column causes anything."


def check_destination(path: PathLike, *others: Any) -> None:
    """Refuse a path that would lose a file. `others` are what the same work reads or writes, or None."""
    paths = [other for other in others if other is not None]
    check_output(path, *paths)
    file = Path(path)
    if any(file.resolve() == Path(other).resolve() for other in paths):
        raise InputError(f"{path}: the report and the model cannot share a file. Choose another name.")
    if file.is_file() and file.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"{path}: this file is not a page, and would be overwritten. Choose a name in .html."
        )


def of_training(model: Model, data: Any, notes: Sequence[str] = ()) -> Page:
    report("Writing the report")
    summary, rows = model.summary, model.held_out
    try:
        errors = [[as_words(cell).text for cell in row] for row in training.errors(summary).rows]
        tiles = _tiles(summary, errors)
        lead = [*what_was_read(summary, name_of(data)), *training.verdict(summary)]
        made = [*training.method(summary), *copies(summary)]
        read = roles(summary, _LONGEST_TABLE)
        figures = [Line(training.JUDGES_THE_METHOD), *_figures(summary)]
        by_class = _by_class(summary)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            "This model's file holds no whole record of its training. Pass labelled rows as data."
        ) from None
    sections = [
        *_notes(notes, data),
        Section("How good is it?", figures, pictures.of_answers(model, rows, are_held_out=True), by_class),
        *_threshold(model, rows, are_held_out=True),
        _drivers(model),
        *([Section("Standard errors", model.inference.blocks())] if model.inference else []),
        Section("How was it made?", made),
        *([Section("What was read?", read)] if read else []),
    ]
    return Page("Training report", f"A model of {model.output.column}", lead, tiles, sections)


def of_evaluation(
    model: Model, rows: ScoredRows, saved_as: Any, data: Any, notes: Sequence[str] = ()
) -> Page:
    report("Writing the report")
    judged = model.output.judge(rows.truth, rows.answers, rows.scores, link=rows.link)
    result = metrics.beside_training(judged.to_dict(), model.summary)
    names = name_of(saved_as) if saved_as else "The model", name_of(data) if data else "the given rows"
    lead = [metrics.what_was_tested(result, *names), *metrics.doubts(result), _against_baseline(result)]
    scope = Line(
        "These figures judge this one model on these rows. "
        "They are not the cross-validated error of training, which judges the method that made it."
    )
    figures = [scope, *_figures(result)]
    sections = [
        *_notes(notes, data),
        Section(
            "How good is it?",
            figures,
            pictures.of_answers(model, rows, are_held_out=False),
            _by_class(result),
        ),
        *_threshold(model, rows, are_held_out=False),
        _drivers(model),
        *_what_it_learned_from(model.summary),
    ]
    tiles = _tiles(result, metrics.error_figures(result, "Test", result))
    return Page("Evaluation report", f"A test of the model of {model.output.column}", lead, tiles, sections)


def of_comparison(result: Result, data: Any, notes: Sequence[str] = ()) -> Page:
    report("Writing the report")
    scope = Line("Every error is cross-validated: it judges a method, not one model.")
    sections = [
        *_notes(notes, data),
        Section("Which is best?", [scope], [pictures.of_entrants(result)], [*ranking(result), Line(TIES)]),
        *([Section("What was read?", roles(result, _LONGEST_TABLE))] if result["columns"] else []),
    ]
    lead = [*what_was_read(result, name_of(data)), advice(result)]
    tiles = [Tile(*row) for row in headline(result)]
    return Page("Comparison report", f"Learners compared on {result['target']}", lead, tiles, sections)


def _tiles(result: Result, errors: Sequence[Sequence[str]]) -> list[Tile]:
    """A model with costs makes more mistakes on purpose, so its cost comes first."""
    return [Tile(*row) for row in (*metrics.cost_figures(result), *errors)]


def _figures(result: Result) -> list[Block]:
    meaning = [Line(_MEANING_OF_RMSE)] if "mae" in result else []
    return [*meaning, *metrics.figures(result, with_error=False)]


def _against_baseline(result: Result) -> Line:
    if "mean_cost" in result:  # Such a model makes more mistakes on purpose.
        if result["mean_cost"] < result["baseline_cost"]:
            return Line("On these rows its mistakes cost less than always giving the same answer.")
        return caution("On these rows its mistakes cost no less than always giving the same answer.")
    if result["interval"][1] < result["baseline_error"]:
        return Line("On these rows it is clearly better than always giving the same answer.")
    return caution("On these rows it is not clearly better than always giving the same answer.")


def _notes(notes: Sequence[str], data: Any) -> list[Section]:
    """A page gets passed on, so it names the data's file and not the folders above it."""
    if data is not None and Path(data).parent != Path():
        notes = [note.replace(str(data), name_of(data)) for note in notes]
    return [Section("Notes on the data", [*map(Line, dict.fromkeys(notes))])] if notes else []


def _by_class(result: Result) -> list[Block]:
    if "per_class" not in result:
        return []
    mistakes = [metrics.commonest_mistakes(result)] if len(result["per_class"]) > 2 else []
    return [*metrics.per_class(result, _LONGEST_TABLE), *mistakes]


def _threshold(model: Model, rows: ScoredRows | None, *, are_held_out: bool) -> list[Section]:
    if not isinstance(model.output, Classes) or model.output.planes > 1:
        return []
    title = "What if the threshold moves?"
    if rows is None:
        return [Section(title, [Line("A saved model keeps no scores. Evaluate it on labelled rows to see.")])]
    source = "Each row was scored by a model that did not learn from it."
    blocks = [Line(source if are_held_out else "The counts are of this model on these rows.")]
    if rows.thresholds is not None:
        blocks.append(
            Line("Each fold chose its own threshold, and the slider moves them all by the same amount.")
        )
    advice = (
        "Moving the slider changes no model, and a threshold picked by eye looks better on these rows "
        "than on new ones. To have one chosen and tested fairly, train with --positive and --cost."
    )
    return [Section(title, blocks, details=[Line(advice)], slider=slider_of(model.output, rows))]


def _drivers(model: Model) -> Section:
    weights = model.explain()
    assert isinstance(weights, Weights)
    drawn = pictures.of_weights(weights)
    return Section("What drives it?", [Line(_ASSOCIATION)], drawn, weights.blocks())


def _what_it_learned_from(summary: Result) -> list[Section]:
    try:
        blocks = [
            *what_was_read(summary, "Training data"),
            *training.method(summary),
            *roles(summary, _LONGEST_TABLE),
        ]
    except (LookupError, TypeError, ValueError):  # A model's file need not hold a whole record of training.
        return []
    return [Section("What did it learn from?", blocks)]
