import io
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from workflow.sample_tables import customers, written

import separatrix as sx
from separatrix.model import archive

# Written by past releases, and never to be written again: see the README beside them.
SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def path(tmp_path):
    sx.load(SAVED / "v1-table.sx").save(tmp_path / "model.sx")
    return tmp_path / "model.sx"


def rezip(path, member, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w", compression) as new:
        for name, data in members.items():
            new.writestr(name, data)


@pytest.mark.filterwarnings("ignore::separatrix.DataWarning")
@pytest.mark.parametrize(
    "name",
    ["v1-table", "v1-unit", "v1-no-header-svm", "v1-libsvm", "v1-quantity", "v1-calibration", "v1-threshold"],
)
def test_models_of_past_releases_predict_as_they_did(name):
    answers = sx.load(SAVED / f"{name}.sx").predict_table(SAVED / f"{name}.input.txt")
    expected = pl.read_csv(
        SAVED / f"{name}.expected.csv", schema_overrides={"prediction": answers["prediction"].dtype}
    )
    assert_frame_equal(answers, expected, rel_tol=1e-9, abs_tol=0)


def test_the_same_model_gives_the_same_bytes_and_survives_the_trip(tmp_path):
    model = sx.train(customers(), "churn")
    model.save(tmp_path / "a")
    sx.train(written(tmp_path, customers()), "churn").save(tmp_path / "b")
    loaded = sx.load(tmp_path / "a")
    loaded.save(tmp_path / "c")
    assert len({(tmp_path / name).read_bytes() for name in "abc"}) == 1
    np.testing.assert_array_equal(loaded.predict_proba(customers()), model.predict_proba(customers()))


def test_saving_never_overwrites_the_training_file(tmp_path):
    data = written(tmp_path, customers())
    with pytest.raises(sx.InputError, match="is an input"):
        sx.train(data, "churn").save(data)


def test_a_cut_or_a_changed_byte_is_refused_or_harmless(path):
    whole, original = path.read_bytes(), sx.load(path)
    for position in range(0, len(whole), 7):
        path.write_bytes(whole[:position])
        with pytest.raises(sx.ModelFileError):
            sx.load(path)
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0x15]) + whole[position + 1 :])
        try:
            model = sx.load(path)
        except sx.ModelFileError:
            continue
        assert model.inputs == original.inputs
        np.testing.assert_array_equal(model.linear.weights, original.linear.weights)


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("manifest.json", lambda text: text.replace(b'"owner"', b'"other"'), "altered"),
        ("array-0.npy", lambda data: data[:-8] + bytes(8), "altered"),
        (
            "manifest.json",
            lambda text: json.dumps({**json.loads(text), "format_version": 2}),
            "newer release",
        ),
        ("array-0.npy", lambda data: bytes(1 << 24), "over the limit"),
    ],
)
def test_an_edited_archive_is_refused(path, member, change, message):
    rezip(path, member, change, zipfile.ZIP_DEFLATED)
    with pytest.raises(sx.ModelFileError, match=message):
        sx.load(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model["inputs"]["features"][0].update(kind="spline"), 'newer release.*kind "spline"'),
        (lambda model: model["output"].update(abstains=True), 'newer release.*field "abstains"'),
        (lambda model: model["output"].update(threshold=0.3), "altered"),
        (lambda model: model["output"].update(positive="nobody"), "altered"),
        (lambda model: model["inputs"]["features"].pop(), "altered"),
        (lambda model: model.pop("linear"), "altered"),
        (lambda model: model.update(output={"kind": "quantity", "column": "churn"}), "altered"),
    ],
)
def test_a_model_is_applied_whole_or_not_at_all(path, change, message):
    content, arrays = archive.read_archive(path)
    change(content["model"])
    archive.write_archive(path, content, arrays)
    with pytest.raises(sx.ModelFileError, match=message):
        sx.load(path)


@pytest.mark.parametrize(("descr", "shape"), [("|O", (1,)), ("<f8", (10**12,))])
def test_an_array_header_can_neither_unpickle_nor_allocate(path, monkeypatch, descr, shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": descr, "fortran_order": False, "shape": shape})
    monkeypatch.setattr(archive, "_npy_bytes", lambda array: stream.getvalue() + bytes(8))
    archive.write_archive(path, *archive.read_archive(path))
    with pytest.raises(sx.ModelFileError):
        archive.read_archive(path)
