"""What is said of the final fit, whether its rows were in memory or not."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from separatrix.features.bends import BendFeature
from separatrix.model.table_inputs import TableInputs
from separatrix.workflow.fitting import Fit
from separatrix.workflow.held_out import HeldOut
from separatrix.workflow.tuning import Choice


@contextmanager
def rewording_shortfalls() -> Iterator[None]:
    """The estimator's warnings speak of its own attributes and parameters, which `train` does not have."""
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        yield
    for warning in caught:
        message = str(warning.message)
        if "no finite optimum" in message:
            message = (
                "A plane separates the classes, wholly or in part, so the fit has no finite optimum: larger "
                "weights always fit better. Their size is arbitrary. Leave out --penalty none."
            )
        warnings.warn(message, warning.category, stacklevel=4)


def summarise(held_out: HeldOut, choice: Choice, final: Fit, trained: Mapping[str, Any]) -> dict[str, Any]:
    """`trained` holds the figures of the final fit on its own rows."""
    features = final.inputs.features if isinstance(final.inputs, TableInputs) else ()
    return {
        **{f"training_{key}": trained[key] for key in ("error", "r2") if key in trained},
        **{key: trained[key] for key in ("threshold", "threshold_probability") if key in trained},
        "features": final.inputs.width,
        "features_used": int(final.linear().weights.any(axis=0).sum()),
        "bends": [f.column for f in features if isinstance(f, BendFeature)],
        "learner": held_out.method.name,
        "method": final.learner.title,
        "settings": final.settings.in_effect,
        "tuning": _describe_tuning(held_out, choice),
        "converged": final.converged,
    }


def _describe_tuning(held_out: HeldOut, choice: Choice) -> dict[str, Any] | None:
    recipe, value = choice.candidate
    if value is None:
        return None
    return {
        "parameter": held_out.method.tuned,
        "chosen": value,
        "tried": [each.value for each in choice.tried if each.recipe is recipe],
        "chosen_by_fold": [each.candidate.value for each in held_out.choices],
    }
