from types import SimpleNamespace

import numpy as np
import pytest

from separatrix.cli.liblinear import run

LABELS = {"two": [7, 0], "signs": [-1, 1], "several": [3, -2, 9, 1]}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Run `separatrix liblinear` in this process, and return what it printed."""

    def command(line):
        capsys.readouterr()
        run(line.split())
        return capsys.readouterr()

    return command


@pytest.fixture
def sample(tmp_path):
    """Write the files `train` and `test`. Labels first appear in the order of LABELS."""

    def sample(kind, n_rows=120, n_columns=6, density=0.8, base=1):
        random = np.random.default_rng(0)
        X = random.normal(0.5, size=(2 * n_rows, n_columns)).round(3)
        X *= random.random(X.shape) < density
        X[:, -1] += 0.5
        labels = LABELS.get(kind, [0])
        scores = (X - X.mean(axis=0)) @ random.normal(size=(n_columns, len(labels)))
        scores += random.normal(size=scores.shape)
        y = (scores[:, 0] + 2).round(3) if kind == "amounts" else np.take(labels, scores.argmax(axis=1))
        y[: len(labels)] = labels
        lines = [
            f"{label} {' '.join(f'{j}:{x!r}' for j, x in enumerate(row, base) if x)}\n"
            for label, row in zip(y.tolist(), X.tolist(), strict=True)
        ]
        (tmp_path / "train").write_text("".join(lines[:n_rows]))
        (tmp_path / "test").write_text("".join(lines[n_rows:]))
        return SimpleNamespace(X=X[:n_rows], y=y[:n_rows], new_X=X[n_rows:], new_y=y[n_rows:])

    return sample
