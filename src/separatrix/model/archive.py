"""The container of a model file: a zip of one JSON manifest and .npy arrays, checked on the way in."""

import hashlib
import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from separatrix.core.errors import ModelFileError
from separatrix.core.limits import MAX_WEIGHTS
from separatrix.io.atomic import write_atomically
from separatrix.io.files import PathLike

FORMAT = "separatrix-model"
FORMAT_VERSION = 1
MAX_MANIFEST_BYTES = 1 << 28
MAX_UNPACKED_BYTES = 8 * MAX_WEIGHTS + 2 * MAX_MANIFEST_BYTES

_MANIFEST = "manifest.json"
# We store members as they are, so a file that unpacks to many times its size is not one of ours.
_MOST_EXPANSION = 100
# What zipfile, json and NumPy raise on damaged input.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError)

Arrays = dict[str, NDArray[Any]]


def write_archive(path: PathLike, content: dict[str, Any], arrays: Arrays) -> None:
    members = {name: _npy_bytes(array) for name, array in arrays.items()}
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, **content}
    manifest["arrays"] = {name: _digest(data) for name, data in members.items()}
    manifest["sha256"] = _manifest_digest(manifest)
    text = json.dumps(manifest, indent=1, allow_nan=False)
    with write_atomically(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, data in {_MANIFEST: text.encode(), **members}.items():
            # With no date, system or compression in it, the same model gives the same bytes.
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, data)


def read_archive(path: PathLike) -> tuple[dict[str, Any], Arrays]:
    """Return what `write_archive` was given."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_sizes(archive, path)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != FORMAT:
                raise damaged(path)
            if manifest["format_version"] > FORMAT_VERSION:
                raise too_new(path, f"format version {manifest['format_version']}")
            if manifest.pop("sha256") != _manifest_digest(manifest):
                raise damaged(path)
            arrays = {name: _array(archive.read(name), sha) for name, sha in manifest.pop("arrays").items()}
    except ModelFileError:
        raise
    except FileNotFoundError:
        raise ModelFileError(f"{path}: there is no such file. Check the path.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise ModelFileError(f"{path}: the model cannot be read. {error.strerror}.") from None
    except (*_DAMAGE, AttributeError, OSError):
        raise damaged(path) from None
    del manifest["format"], manifest["format_version"]
    return manifest, arrays


def damaged(path: PathLike) -> ModelFileError:
    return ModelFileError(
        f"{path}: this is not a separatrix model, or it was cut short or altered. "
        f"Copy it again, or train it again."
    )


def too_new(path: PathLike, novelty: str) -> ModelFileError:
    return ModelFileError(
        f"{path}: this model comes from a newer release of separatrix (it has {novelty}). Upgrade to open it."
    )


def _check_sizes(archive: zipfile.ZipFile, path: PathLike) -> None:
    unpacked = sum(entry.file_size for entry in archive.infolist())
    packed = sum(entry.compress_size for entry in archive.infolist())
    limit = min(MAX_UNPACKED_BYTES, _MOST_EXPANSION * packed + (1 << 20))
    if unpacked > limit or archive.getinfo(_MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise ModelFileError(f"{path}: this would unpack to {unpacked:,} bytes, over the limit for a model.")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _manifest_digest(manifest: dict[str, Any]) -> str:
    return _digest(json.dumps(manifest, sort_keys=True, separators=(",", ":")).encode())


def _npy_bytes(array: NDArray[Any]) -> bytes:
    stream = io.BytesIO()
    portable = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    np.lib.format.write_array(stream, portable, version=(1, 0), allow_pickle=False)
    return stream.getvalue()


def _array(data: bytes, digest: str) -> NDArray[Any]:
    """View the bytes that are there; `np.load` would first allocate whatever the header claims."""
    if _digest(data) != digest:
        raise ValueError("altered array")
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape)
