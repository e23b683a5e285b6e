"""The roles, folds and grid that `separatrix train` uses on a file, so that a peer can use the same."""

import hashlib
import json
from pathlib import Path

import numpy as np

from benchmarks.datasets import cached_file

WORKFLOW = Path(__file__).parents[1] / "src" / "separatrix" / "workflow"
KNOTS = 30


def saved(data: Path, target: str) -> Path:
    """Return a JSON file, which is made again whenever the workflow's source changes."""
    source = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(WORKFLOW.glob("*.py")))))
    name = f"plan-{data.name}-{source.hexdigest()[:12]}.json"
    return cached_file(name, lambda path: path.write_text(json.dumps(_plan(data, target))))


def _plan(data: Path, target: str) -> dict:
    from separatrix.workflow.fitting import Method
    from separatrix.workflow.request import Request
    from separatrix.workflow.trials import value_at
    from separatrix.workflow.tuning import Tuner

    examples, plan = Request().read(data, target)
    method = Method(examples, "logistic", {}, seed=0)
    walks = [Tuner(method, plan)._walk(recipe, plan.final[:1], "") for recipe in method.recipes]
    shown = {split.key: split.shown for splits in (plan.outer, *plan.inner, plan.final) for split in splits}
    others, target_name = [column.name for column in examples.columns], examples.target.output.column

    def described(splits: list) -> list:
        return [(list(shown).index(split.key), split.tested.tolist()) for split in splits]

    return {
        "columns": [*others, target_name] if target.isdecimal() else [target_name, *others],
        "target": target_name,
        "roles": {
            role: [column.name for column in examples.columns if column.role == role]
            for role in ("number", "category", "text")
        },
        # A second recipe is the one with bends.
        "grids": [
            (KNOTS * place, [value_at("C", step) for step in walk]) for place, walk in enumerate(walks)
        ],
        "shown": [np.flatnonzero(rows).tolist() for rows in shown.values()],
        "outer": described(plan.outer),
        "inner": list(map(described, plan.inner)),
        "final": described(plan.final),
    }
