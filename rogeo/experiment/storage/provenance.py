"""The machine and the software that made a result."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil
from joblib import cpu_count

import rogeo
from rogeo.runtime.files import sha256

NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in NUMERICAL_LIBRARIES}


@cache
def machine() -> str:
    """The hardware, and a tag that tells hosts apart without naming them."""
    processor = platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if "model name" in line).partition(":")[2].strip()
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{processor}, {cpu_count()} cores, {memory:.0f} GiB, {platform.system()} "
        f"[{sha256(platform.node())[:6]}]"
    )


def software() -> dict[str, str]:
    return {"rogeo": rogeo.__version__, "Python": platform.python_version(), **library_versions()}
