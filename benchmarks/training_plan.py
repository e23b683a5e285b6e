"""The roles, folds and grid that `separatrix train` uses on a file, so that a peer can use the same."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import cached_file

WORKFLOW = Path(__file__).parents[1] / "src" / "separatrix" / "workflow"


def saved(data: Path, target: str) -> Path:
    """Return a JSON file, which is made again whenever the workflow's source changes."""
    source = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(WORKFLOW.glob("*.py")))))
    name = f"folds-{data.name}-{source.hexdigest()[:12]}.json"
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

    def knots(recipe: Any) -> dict[str, list[float]]:
        features = recipe.featurise(method.all_rows)[0].features
        return {feature.column: feature.knots for feature in features if hasattr(feature, "knots")}

    def described(splits: list) -> list:
        return [(list(shown).index(split.key), split.tested.tolist()) for split in splits]

    return {
        "columns": [*others, target_name] if target.isdecimal() else [target_name, *others],
        "target": target_name,
        "roles": {
            role: [column.name for column in examples.columns if column.role == role]
            for role in ("number", "category", "text")
        },
        "grids": [
            (knots(recipe), [value_at("C", step) for step in walk])
            for recipe, walk in zip(method.recipes, walks, strict=True)
        ],
        "shown": [np.flatnonzero(rows).tolist() for rows in shown.values()],
        "outer": described(plan.outer),
        "inner": list(map(described, plan.inner)),
        "final": described(plan.final),
    }
