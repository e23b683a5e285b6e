import io
import json
import zipfile
from contextlib import suppress
from functools import reduce
from operator import getitem

import numpy as np
import polars as pl
import pytest
from model.sample_models import FUNCTIONS, SAVED, names, opened
from polars.testing import assert_frame_equal
from workflow.sample_tables import customers, written

import separatrix as sx
from separatrix.model import archive, parts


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
@pytest.mark.parametrize("name", names())
def test_models_of_past_releases_predict_as_they_did(name):
    model, data = opened(name)
    answers = model.predict_table(data)
    expected = pl.read_csv(
        SAVED / f"{name}.expected.csv", schema_overrides={"prediction": answers["prediction"].dtype}
    )
    # Images and sound are measured in float32, whose sums differ between processors.
    assert_frame_equal(answers, expected, rel_tol=1e-3 if data.is_dir() else 1e-9, abs_tol=0)


def places_in(value, path=()):
    """Yield the path and the value of everything in a manifest, but for the tails of plain lists."""
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str) or key == 0 or isinstance(item, dict):
                yield from places_in(item, (*path, key))


def test_every_kind_has_a_saved_model():
    manifests = [archive.read_archive(SAVED / f"{name}.sx")[0]["model"] for name in names()]
    saved = {value for each in manifests for path, value in places_in(each) if path[-1:] == ("kind",)}
    assert saved >= parts.KINDS.keys()


def odd_versions(content, arrays, seen):
    """Yield the model with one thing changed, for each field of each kind that is not in `seen`."""
    for path, value in places_in(content["model"]):
        kinds = [part["kind"] for n in range(len(path)) if "kind" in (part := at(content["model"], path[:n]))]
        if path and (field := (*kinds, *(key for key in path if isinstance(key, str)))) not in seen:
            seen.add(field)
            repeated = value[:1] * 2 if isinstance(value, list) else 10**400
            for odd in (None, True, -1, 0, 1e300, 1e-300, "odd", "\ud800", [], repeated, {"kind": "logit"}):
                changed = json.loads(json.dumps(content))
                at(changed["model"], path[:-1])[path[-1]] = odd
                yield changed, arrays
    for name, array in arrays.items():
        for odd in (
            array[None],
            array[..., 1:],
            array * 0,
            array * np.nan,
            array.astype("S3"),
            array[::-1] * 200,
        ):
            yield content, arrays | {name: odd}


def at(value, path):
    return reduce(getitem, path, value)


@pytest.mark.filterwarnings("ignore::separatrix.DataWarning", "ignore::RuntimeWarning")
def test_an_odd_file_is_refused_or_can_be_used(monkeypatch):
    seen, refused, used = set(), 0, 0
    for name, (_, data) in {name: opened(name) for name in names()}.items():
        for version in odd_versions(*archive.read_archive(SAVED / f"{name}.sx"), seen):
            monkeypatch.setattr("separatrix.model.model.read_archive", lambda path, version=version: version)
            try:
                model = sx.load(name, functions=FUNCTIONS)
            except sx.ModelFileError:
                refused += 1
                continue
            used += 1
            str(model.explain())
            with suppress(sx.InputError):
                model.predict_table(data, reasons=1)
    assert refused > used > 0


def test_a_function_is_saved_by_name_and_asked_for_by_name():
    model, data = sx.load(SAVED / "v1-function.sx"), SAVED / "v1-function.input.txt"
    assert "owner's burden" in model.explain().spreads
    with pytest.raises(sx.InputError, match=r"sx.load\(path, functions={\"owner's burden\""):
        model.predict(data)
    other = sx.load(SAVED / "v1-function.sx", functions={"owner's burden": lambda row: row.get("visits")})
    with pytest.raises(sx.InputError, match='asks for column "visits"'):
        other.predict(data)


def test_the_same_model_gives_the_same_bytes_and_survives_the_trip(tmp_path):
    model = sx.train(customers(), "churn", decimal="point")  # The file shows this by itself.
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
