import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from media_samples import image_folder, scene, sound_folder, sweep

import separatrix as sx
from separatrix.workflow.media import read_media_examples


@pytest.fixture(scope="module", params=[image_folder, sound_folder])
def trained(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("media")
    sx.train(request.param(root / "train")).save(root / "model.sx")
    return sx.load(root / "model.sx"), request.param(root / "test", count=3, seed=1)


@pytest.fixture
def images(tmp_path):
    return image_folder(tmp_path / "images", count=4)


def test_a_saved_model_knows_new_files(trained):
    model, folder = trained
    result = model.evaluate(folder)
    assert (model.summary["rows"], model.summary["error"], result.error) == (20, 0, 0)


def test_predict_takes_folders_files_and_lists(trained):
    model, folder = trained
    paths = sorted(folder.glob("*/*"))
    truth = [path.parent.name for path in paths]
    table = model.predict_table(folder)
    assert table["file"].to_list() == [path.relative_to(folder).as_posix() for path in paths]
    assert table["prediction"].to_list() == truth
    assert model.predict(paths[::-1]).tolist() == truth[::-1]
    assert model.predict(paths[0].parent).tolist() == truth[:3]
    assert model.predict(str(paths[-1])).tolist() == truth[-1:]


def test_prediction_refuses_what_it_cannot_read(trained, tmp_path):
    model, folder = trained
    good = min(folder.glob("*/*"))
    (bad := tmp_path / f"bad{good.suffix}").write_text("a,b\n1,2\n")
    with pytest.raises(sx.InputError, match=r"Cannot read 1 .*bad.* \(it is damaged"):
        model.predict([good, bad])
    with pytest.raises(sx.InputError, match="a folder, a file, or a list"):
        model.predict([{"a": 1}])
    with pytest.raises(sx.InputError, match="subfolder for each class"):
        model.evaluate(good.parent)
    with pytest.warns(sx.DataWarning, match="model.sx"), pytest.raises(sx.InputError, match="parts of a"):
        model.evaluate(folder.parent)


def test_prediction_imports_nothing_heavy(trained):
    script = (
        "import sys, separatrix as sx; sx.load(sys.argv[1]).predict(sys.argv[2]);"
        "assert not {'sklearn', 'numba', 'scipy'} & set(sys.modules)"
    )
    folder = trained[1]
    assert subprocess.run([sys.executable, "-c", script, folder.parent / "model.sx", folder]).returncode == 0


def test_scaling_learns_nothing_from_held_out_files(images):
    rows = np.arange(8) > 0
    before, X = read_media_examples(images).recipes[0].featurise(rows)
    scene(40, 40).convert("L").save(images / "flat" / "0.JPG")
    after, changed = read_media_examples(images).recipes[0].featurise(rows)
    np.testing.assert_array_equal([before.mean, before.deviation], [after.mean, after.deviation])
    assert (changed[0] != X[0]).any()
    assert X.dtype == np.float32
    np.testing.assert_allclose(X[rows].mean(axis=0), 0, atol=1e-5)
    assert X[rows].var(axis=0).mean() == pytest.approx(1, rel=1e-4)


def test_copies_share_a_fold(images):
    shutil.copy(images / "flat" / "1.png", images / "upright" / "copy.png")
    dependence = read_media_examples(images).dependence
    assert dependence.copied_rows == 2
    assert dependence.groups[1] == dependence.groups[-1]
    assert len(set(dependence.groups)) == 8


def test_everything_skipped_is_counted(images):
    for name in (".DS_Store", "flat/._1.png", "flat/notes.txt", "flat/cut.png", "upright/photo.heic"):
        (images / name).write_text("x")
    (images / "empty").mkdir()
    (images / "flat" / "gone.png").symlink_to("nowhere")
    (images / "flat" / "loop").symlink_to(images)
    (images / "upright" / "deeper").mkdir()
    scene(9, 9).save(images / "upright" / "deeper" / "a.png")
    scene(9, 9).save(images / "preview.png")
    with pytest.warns(sx.DataWarning) as notes:
        examples = read_media_examples(images)
    assert examples.target.summary()["classes"] == {"flat": 4, "upright": 5}
    text = " ".join(str(each.message) for each in notes)
    for words in ("2 hidden", "2 files with no known", "1 image in no", "2 images that cannot", '"empty"'):
        assert words in text


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_a_name_need_not_be_valid_text(trained, tmp_path):
    model, folder = trained
    good = min(folder.glob("*/*"))
    shutil.copy(good, tmp_path / os.fsdecode(b"caf\xe9" + good.suffix.encode()))
    assert model.predict_table(tmp_path)["file"].to_list() == [f"caf\\xe9{good.suffix}"]


def test_wrong_layouts_are_named(images, tmp_path):
    def refused(path, message):
        with pytest.raises(sx.InputError, match=message):
            sx.train(path)

    refused(images / "flat", "in no subfolder")
    refused(images / "flat" / "1.png", "needs a folder")
    refused(tmp_path, "If the classes are inside it, train on .*images")
    soundfile.write(images / "flat" / "a.wav", sweep(8000, 300, 900), 8000)
    refused(images, 'mix of 8 images and 1 recording, such as "flat/a.wav"')
    images.rename(tmp_path / "Train")
    (tmp_path / "val").mkdir()
    refused(tmp_path, "Train on .*Train, and evaluate on .*val")
    refused(tmp_path / "val", "holds no images")


def test_a_train_may_be_a_class(images):
    (images / "flat").rename(images / "train")
    assert read_media_examples(images).target.output.labels == ("train", "upright")


def test_bands_stop_where_the_lowest_sample_rate_does(tmp_path):
    folder = sound_folder(tmp_path, count=5)
    model = sx.train(folder)
    soundfile.write(phone := folder / "rising" / "phone.wav", sweep(8000, 400, 1800), 8000)
    with pytest.warns(sx.DataWarning, match="too low for that in 1 recording"):
        assert model.predict(phone).tolist() == ["rising"]
    with pytest.warns(sx.DataWarning, match="below 3,800 Hz"):
        assert sx.train(folder).inputs.measures.top_hz == 3800


def test_a_folder_may_be_named_like_an_empty_cell(images):
    folder, *others = sorted(path for path in images.iterdir() if path.is_dir())
    folder.rename(images / "null")
    assert set(sx.train(images).classes) == {"null", *(other.name for other in others)}
