import bz2
import gzip
import lzma
import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import separatrix as sx
from separatrix.core import progress
from separatrix.core.limits import MAX_COLUMNS
from separatrix.io import libsvm, libsvm_chunks, libsvm_matrix
from separatrix.io.libsvm import looks_like_libsvm, read_libsvm_file


@pytest.fixture(params=["interpreted", "compiled", "tiny chunks"])
def write(request, tmp_path, monkeypatch):
    """Return a function that writes a file, which will be read in each of the reader's ways."""
    if request.param != "interpreted":
        monkeypatch.setattr(libsvm, "INTERPRETED_BYTES", 0)
    if request.param == "tiny chunks":
        monkeypatch.setattr(libsvm_chunks, "CHUNK_BYTES", 5)
        monkeypatch.setattr(libsvm_matrix, "_BLOCK_ENTRIES", 2)

    def write(content: bytes, name: str = "data.svm") -> Path:
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def assert_same(ours, theirs):
    (X, labels), (expected, expected_labels) = ours, theirs
    assert X.shape == expected.shape
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(X, name), getattr(expected, name))
    np.testing.assert_array_equal(labels, expected_labels)


CLEAN = b"1 1:0.5 3:-2\n-1\n2.5 2:7\n"
SPELLINGS = {
    "clean": CLEAN,
    "no final newline": CLEAN[:-1],
    "BOM": b"\xef\xbb\xbf" + CLEAN,
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "tabs": CLEAN.replace(b" ", b"\t"),
    "spaces": b"  1   1:0.5 \t 3:-2  \n-1 \n2.5 2:7 ",
    "blank lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\n"),
    "comments": b"# 9:9 caf\xe9\n1 1:0.5 3:-2 # 4:4\n-1#\n  # more\n2.5 2:7#5:5",
    "query ids": b"1 qid:1 1:0.5 3:-2\n-1 qid:1\n2.5 qid:20 2:7\n",
    "other numerals": b"+1 01:.5 3:-2.\n-1.0\n25E-1 2:+0.7e+1\n",
    "unsorted": b"1 3:-2 1:0.5\n-1\n2.5 2:7\n",
    "zero-based": b"1 0:0.5 2:-2\n-1\n2.5 1:7\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_file(write, spelling):
    X, labels = sx.read_libsvm(write(SPELLINGS[spelling]))
    assert_same((X, labels), (sparse.csr_matrix([[0.5, 0, -2], [0, 0, 0], [0, 7, 0]]), [1, -1, 2.5]))
    assert (X.format, X.dtype, labels.dtype) == ("csr", np.float64, np.float64)
    assert X.indices.dtype == X.indptr.dtype == np.int32
    assert looks_like_libsvm(SPELLINGS[spelling])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(write, suffix, module):
    packed = module.compress(CLEAN * 30)
    assert_same(sx.read_libsvm(write(packed, f"data.{suffix}")), sx.read_libsvm(write(CLEAN * 30)))
    with pytest.raises(sx.InputError, match="cut short"):
        sx.read_libsvm(write(packed[:-6], f"data.{suffix}"))


def test_an_explicit_zero_counts_toward_the_width(write):
    X, _ = sx.read_libsvm(write(b"1 1:2 4:0\n"))
    assert (X.shape, X.nnz) == ((1, 4), 2)


def test_labels_alone_give_no_columns(write):
    assert sx.read_libsvm(write(b"1\n0\n"))[0].shape == (2, 0)


def test_the_largest_index_is_read(write):
    assert sx.read_libsvm(write(b"1 %d:1 1:1\n" % MAX_COLUMNS))[0].shape == (1, MAX_COLUMNS)


@pytest.mark.parametrize(
    ("content", "options", "matrix", "base", "ignored"),
    [
        (b"1 1:1\n1 2:2", {}, [[1, 0], [0, 2]], 1, 0),
        (b"1 1:1\n" * 20 + b"1 0:2", {}, [[0, 1]] * 20 + [[2, 0]], 0, 0),
        (b"1 1:1", {"zero_based": True}, [[0, 1]], 0, 0),
        (b"1 0:5 1:1\n1 0:6", {"zero_based": False}, [[1], [0]], 1, 2),
        (b"1 1:1", {"n_features": 3}, [[1, 0, 0]], 1, 0),
        (b"1\n1 3:3\n1 1:1 2:2 3:3 9:9\n1 2:4", {"n_features": 2}, [[0, 0], [0, 0], [1, 2], [0, 4]], 1, 3),
        (b"1 1:1 2:2\n1 0:3", {"n_features": 2}, [[0, 1], [3, 0]], 0, 1),
    ],
)
def test_width_and_index_base(write, content, options, matrix, base, ignored):
    file = read_libsvm_file(write(content), **options)
    assert (file.X.toarray().tolist(), file.index_base, file.ignored_values) == (matrix, base, ignored)


def test_ignored_values_are_warned_of(write):
    with pytest.warns(UserWarning, match="data.svm: ignored 1 of the values.* outside 1 to 2"):
        sx.read_libsvm(write(CLEAN), n_features=2)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"1 2:1 2:3", '"2:3" repeats an index'),
        (b"1 2:1 1:1 2:3", '"2:3" repeats an index'),
        (b"1 2:NaN", '"2:NaN" has a value that is missing or infinite'),
        (b"1 2:-inf", '"2:-inf" has a value that is missing or infinite'),
        (b"1 2:1e999", '"2:1e999" has a value that is too large'),
        (b"1 2:1,5", '"2:1,5" has a value that is not a number'),
        (b"1 2:1_0", '"2:1_0" has a value that is not a number'),
        (b"1 2:3:4", '"2:3:4" has a value that is not a number'),
        (b"1 2:" + b"x" * 99, f'"2:{"x" * 38}..." has a value'),
        (b"1 2: 3", '"2:" is not an index:value pair'),
        (b"1 0.5 0.7", '"0.5" is not an index:value pair'),
        (b"1 -2:1", '"-2:1" has a negative index'),
        (b"1 2.0:1", '"2.0:1" has an index that is not a whole number'),
        (b"1 100000001:1", '"100000001:1" has an index above the limit'),
        (b"1 18446744073709551617:1", '"18446744073709551617:1" has an index above the limit'),
        (b"1 2:1 qid:4", '"qid:4" is a misplaced query id'),
        (b"1,2 3:1", '"1,2" is not a single label'),
        (b"2:1 3:1", '"2:1" stands where the label should be'),
        (b"spam 2:x", '"spam" is the label, but is not a number'),
        (b"nan 2:1", '"nan" is the label, but is missing or infinite'),
        (b"\x1b[2J", r'"\x1b[2J" is not plain text'),
    ],
)
def test_a_mistake_is_named_with_its_line(write, line, message, newline):
    path = write(newline.join([b"# title", b"", *[b"1 1:1"] * 20, line, b"1 1:1"]))
    with pytest.raises(sx.InputError) as error:
        sx.read_libsvm(path)
    assert str(error.value).startswith(f"{path}, line 23: {message}")


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\n \n", b"# 1 1:1"])
def test_no_rows(write, content):
    with pytest.raises(sx.InputError, match=r"data\.svm: the file has no rows"):
        sx.read_libsvm(write(content))


@pytest.mark.parametrize("content", [CLEAN.decode().encode("utf-16"), gzip.compress(CLEAN, mtime=0)])
def test_other_bytes_are_not_mistaken_for_text(write, content):
    with pytest.raises(sx.InputError, match=r"line 1: .* is not plain text"):
        sx.read_libsvm(write(content))


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr(libsvm_chunks, "MAX_LINE_BYTES", 50)
    with pytest.raises(sx.InputError, match="line 4: the line is over the limit of 50 bytes"):
        sx.read_libsvm(write(CLEAN + b"1" * 100))


@pytest.mark.parametrize(
    "options",
    [{"n_features": -1}, {"n_features": 2.5}, {"n_features": MAX_COLUMNS + 1}, {"zero_based": "yes"}],
)
def test_bad_options(options):
    with pytest.raises(sx.InputError, match=f"{next(iter(options))} must be"):
        sx.read_libsvm("unread.svm", **options)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (b"1\n-1\n1 2:1", True),
        (b"1,2 3:1 4:", True),
        (b"3:1 4:1", True),
        (b"", False),
        (b"1\n0\n", False),
        (b"a,b\n1 2:3", False),
        (b"1 2 3\n", False),
        (b"2024-01-05 12:30,7\n", False),
        (b"1\t12:30:00\n", False),
    ],
)
def test_looks_like_libsvm(start, expected):
    assert looks_like_libsvm(start) is expected


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("libsvm") / "large.svm"
    rng = np.random.default_rng(0)
    dump_svmlight_file(sparse.random(500, 2000, 0.03, "csr", rng=rng), rng.normal(size=500), str(path))
    path.write_bytes(path.read_bytes() * 20)
    return path


@pytest.mark.parametrize("threads", ["1", "3"])
def test_many_rounds_match_scikit_learn_and_report_progress(large_file, monkeypatch, threads):
    monkeypatch.setenv("SEPARATRIX_THREADS", threads)
    reports = []
    with progress.listening(reports.append):
        assert_same(sx.read_libsvm(large_file), load_svmlight_file(large_file))
    assert len(reports) > 1
    assert reports[-1].endswith("large.svm: 10,000 lines")


def test_memory_stays_near_the_result(large_file, monkeypatch):
    monkeypatch.setattr(libsvm_chunks, "CHUNK_BYTES", 1 << 15)
    sx.read_libsvm(large_file)  # Compiling takes memory of its own.
    tracemalloc.start()
    X, _ = sx.read_libsvm(large_file)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # The figure includes spare room that is never touched. A second copy of the result would not fit.
    assert peak < 1.3 * (X.data.nbytes + X.indices.nbytes) + 4e6


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_like_a_file(large_file, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[large_file.read_bytes()], daemon=True).start()
    assert_same(sx.read_libsvm(pipe), sx.read_libsvm(large_file))


def test_a_small_file_loads_no_compiler(tmp_path):
    (tmp_path / "small").write_bytes(CLEAN * 4000)
    script = "import sys, separatrix; separatrix.read_libsvm('small'); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.skipif("SEPARATRIX_DATA" not in os.environ, reason="SEPARATRIX_DATA is not set")
@pytest.mark.parametrize("name", ["heart_scale", "a9a.gz", "a9a.t.gz", "letter.scale.gz", "ijcnn1.t.xz"])
def test_real_files_match_scikit_learn(name):
    path = Path(os.environ["SEPARATRIX_DATA"], "libsvm", name)
    with {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)(path, "rb") as stream:
        assert_same(sx.read_libsvm(path), load_svmlight_file(stream))
