"""Where and with what a result was made."""

import inspect
import platform
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil
from joblib import cpu_count

import rogeo
from rogeo.experiment.methods import OUR_MODELS, classifier_class
from rogeo.runtime.files import digest, sha256

NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
FITTING_CODE = (
    "geometry/*.py",
    "models/*.py",
    "tables/encoding.py",
    "tables/dates.py",
    "experiment/fold.py",
    "experiment/methods.py",
)


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in NUMERICAL_LIBRARIES}


@cache
def code_fingerprint(model: str) -> str:
    """Changes whenever the code that would fit ``model`` does."""
    package = Path(rogeo.__file__).parent
    sources = [path for pattern in FITTING_CODE for path in sorted(package.glob(pattern))]
    versions = dict(library_versions())
    if model not in OUR_MODELS:
        cls = classifier_class(model)
        top = cls.__module__.partition(".")[0]
        versions[top] = str(getattr(sys.modules[top], "__version__", None))
        with suppress(TypeError, OSError):  # a compiled class has no source
            sources.append(Path(inspect.getsourcefile(cls) or ""))
    texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in sources if path.is_file()]
    return digest([versions, [sha256(text) for text in texts]])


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
