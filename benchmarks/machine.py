"""The machine that a run uses: its interpreters, its processor, and turns at it."""

import fcntl
import json
import os
import platform
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.entrants.base import Entrant

REPOSITORY = Path(__file__).resolve().parent.parent

# The first two can nearly halve the speed of BLAS, and the last slows every start.
UNSET_IN_CHILDREN = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")

LIST_PACKAGES = """
import importlib.metadata, json
print(json.dumps({d.name.lower().replace("_", "-"): d.version for d in importlib.metadata.distributions()}))
"""


@dataclass(frozen=True)
class Machine:
    pythons: dict[str, str]  # by `Entrant.environment`
    lock: Path | None = None

    def python(self, entrant: Entrant) -> str:
        return self.pythons[entrant.environment]

    def version(self, entrant: Entrant, package: str | None = None) -> str | None:
        """Return the entrant's version, or that of a package beside it. None means not installed."""
        if entrant.debian_package and not package:
            return _debian_version(entrant.debian_package)
        return _packages(self.python(entrant)).get(package or entrant.name)

    def fingerprint(self, entrant: Entrant) -> str:
        """Name what a peer's speed depends on, so that a search is redone when any of it changes."""
        if entrant.debian_package:
            return f"{entrant.name} {self.version(entrant)}, {hardware()}"
        packages = (entrant.name, "numpy", "scipy")
        return ", ".join([*(f"{name} {self.version(entrant, name)}" for name in packages), hardware()])

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the lock file, if there is one, as `flock` would."""
        if self.lock is None:
            yield
            return
        with self.lock.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        time.sleep(0.05)  # or we would take it again before a waiting process wakes


def child_environment(**extra: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in UNSET_IN_CHILDREN} | extra


@cache
def hardware() -> str:
    description = Path("/proc/cpuinfo").read_text()
    name = next(iter(re.findall(r"model name\s*: (.+)", description)), platform.machine())
    vectors = ", AVX-512" if "avx512f" in description else ", AVX2" if "avx2" in description else ""
    return f"{name}, {len(os.sched_getaffinity(0))} cores{vectors}"


@cache
def _debian_version(package: str) -> str | None:
    if not shutil.which("dpkg-query"):
        return None
    command = ["dpkg-query", "--show", "--showformat=${Version}", package]
    return subprocess.run(command, capture_output=True, text=True).stdout or None


@cache
def _packages(python: str) -> dict[str, str]:
    return json.loads(subprocess.check_output([python, "-c", LIST_PACKAGES]))
