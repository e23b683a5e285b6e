"""What `separatrix train` does, written with pandas and scikit-learn: DATA PLAN SOLVER.

The plan names the columns' roles, the knots, the folds and the grid, all of which `train` has to work out.
"""

import csv
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler


def features(roles, knots):
    steps = [(StandardScaler(), roles["number"]), (OneHotEncoder(handle_unknown="ignore"), roles["category"])]
    steps += [(TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True), c) for c in roles["text"]]
    for column, places in knots.items():
        bends = SplineTransformer(knots=np.array(places)[:, None], degree=1, sparse_output=True)
        steps.append((bends, [column]))
    return make_column_transformer(*steps, sparse_threshold=1)


def main(path, plan_path, solver):
    plan = json.loads(Path(plan_path).read_text())
    layout = {"sep": "\t", "quoting": csv.QUOTE_NONE} if ".tsv" in path else {"header": None}
    rows = pd.read_csv(path, **layout).set_axis(plan["columns"], axis=1)
    y, paths = rows.pop(plan["target"]).to_numpy(), {}

    def learner(C):
        return LogisticRegression(
            C=C, solver=solver, dual=solver == "liblinear", warm_start=True, max_iter=1000
        )

    def losses(shown, tested, knots, grid):
        """Fits that hold out the same rows are shared, as in `train`."""
        if (key := (shown, bool(knots))) not in paths:
            encoder, model, train = features(plan["roles"], knots), learner(1), plan["shown"][shown]
            X = encoder.fit_transform(rows.iloc[train])
            fitted = [pickle.dumps(model.set_params(C=C).fit(X, y[train])) for C in grid]
            paths[key] = encoder, list(map(pickle.loads, fitted))
        encoder, models = paths[key]
        X = encoder.transform(rows.iloc[tested])
        return np.array([log_loss(y[tested], model.predict_proba(X)) for model in models])

    def tune_and_fit(splits, train):
        results = [
            (loss, knots, C)
            for knots, grid in plan["grids"]
            for loss, C in zip(sum(losses(*split, knots, grid) for split in splits), grid, strict=True)
        ]
        _, knots, C = min(results, key=lambda result: result[0])
        encoder = features(plan["roles"], knots)
        return encoder, learner(C).fit(encoder.fit_transform(rows.iloc[train]), y[train])

    wrong = []
    for (shown, tested), inner in zip(plan["outer"], plan["inner"], strict=True):
        encoder, model = tune_and_fit(inner, plan["shown"][shown])
        wrong += list(model.predict(encoder.transform(rows.iloc[tested])) != y[tested])
    Path("model.pickle").write_bytes(pickle.dumps(tune_and_fit(plan["final"], np.arange(len(y)))))
    print(json.dumps({"error": np.mean(wrong)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
