"""A model file's zip: writing it safely, and reading it with every array checked."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import rogeo
from rogeo.errors import LimitError, RogeoError
from rogeo.migrations.model_file import OLD_SIMILARITY_ARRAYS, upgrade
from rogeo.runtime.files import parse_versioned, require_writable, write_atomically
from rogeo.runtime.limits import memory_limit, require_memory
from rogeo.runtime.permissions import Readers
from rogeo.tables.encoding import Feature

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]

FORMAT, VERSION = "rogeo model", 6
_HEADER = "model.json"

# Each array has its kind of number and its dimensions. Loading checks them, as kernels check no
# index.
_ARRAYS = {
    "pairs": ("i", "nodes", 2),
    "weights": ("f", "nodes", "outputs"),
    "intercept": ("f", "outputs"),
    "end_values": ("f", "ends", "columns"),
    **dict.fromkeys(("end_rows", "end_classes", "end_file_rows", "end_positions"), ("i", "ends")),
    **dict.fromkeys(("row_hashes", "row_classes"), ("i", "rows")),
    "background": ("f", "quantiles", "columns"),
    **dict.fromkeys(("source", "feature", "category"), ("i", "features")),
    **dict.fromkeys(("fill", "earliest", "latest", "low", "span"), ("f", "features")),
    "lookup": ("f", "looked up", "categories"),
    "end_looked_up": ("f", "ends", "looked up"),
    "knots": ("f", "features", "knots"),
    "marks": ("f", "terms", "features", "knots"),
    "powers": ("i", "terms"),
    "heights": ("f", "terms"),
    **dict.fromkeys(("gaps", "novel", "design_effects"), ("f", "columns")),
    "category_counts": ("i", "all categories"),
    "logs": ("f", 3, "columns"),
    "extremes": ("f", 2, "columns"),
    **OLD_SIMILARITY_ARRAYS,
}
# The file's name for each field of the ensemble's kernel.
KERNEL_FIELDS = {
    "knots": "knots",
    "marks": "warped_knots",
    "powers": "powers",
    "heights": "amplitudes",
}


def write_archive(path: Path, header: Header, arrays: dict[str, Any], readers: Readers) -> None:
    """Write the header, and each of the arrays that is not None."""
    header = {"format": FORMAT, "version": VERSION, "written_by": rogeo.__version__} | header
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, indent=1, default=_plain).encode())
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
    require_replaceable(path)
    # Resolving the path lets a link to a model stay a link.
    write_atomically(path.resolve(), buffer.getvalue(), readers)


def _plain(parameter: object) -> object:
    """Convert a parameter that JSON lacks: a NumPy number, a function, or a random generator."""
    if callable(parameter):
        return f"<{getattr(parameter, '__name__', type(parameter).__name__)}>"
    return parameter.item() if isinstance(parameter, np.generic) else None


def require_replaceable(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier model."""
    require_writable(path)
    require_writable(path.resolve())
    if path.exists():
        memory_limit()  # A fault in that setting is no fault of the file.
        try:
            read_archive(path)
        except LimitError:
            raise
        except RogeoError as error:
            raise RogeoError(
                f"{path} exists and is not a model that this release reads, so it is left alone; "
                "choose another --out"
            ) from error


def read_archive(path: Path) -> tuple[Header, Arrays]:
    """The file's header and arrays, in today's form."""
    if not path.is_file():
        raise RogeoError(f"{path} is not a file; make a model with `rogeo fit`")
    with refusing_damage(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            require_memory(2 * size, f"loading {path}", "use a smaller model")
            header = parse_versioned(archive.read(_HEADER), FORMAT, VERSION, path)
            arrays = {
                name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
                for name in (*_ARRAYS, "labels")
                if f"{name}.npy" in archive.namelist()
            }
        header, arrays = upgrade(header, arrays)
        _check(arrays, len(header["schema"]["columns"]), len(header["labels"]))
    return header, arrays


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (RogeoError, PermissionError):
        raise
    except Exception as error:
        # The error may be of zip, zlib, a key or a shape, by what is broken.
        raise RogeoError(
            f"{path} is not a rogeo model file, or is truncated or damaged; copy it again, or make "
            "one with `rogeo fit`"
        ) from error


def _check(arrays: dict[str, np.ndarray], n_columns: int, n_classes: int) -> None:
    sizes: dict[Any, int] = {
        2: 2,
        3: 3,
        4: 4,
        "columns": n_columns,
        "looked up": int(np.sum(arrays["feature"] == Feature.LOOKED_UP)),
        "outputs": 1 if n_classes == 2 else n_classes,
    }
    for name, array in arrays.items():
        if name == "labels":  # These have the type that the user gave them.
            continue
        kind, *dimensions = _ARRAYS[name]
        shape = tuple(sizes.setdefault(d, n) for d, n in zip(dimensions, array.shape, strict=True))
        is_finite = name in ("end_values", "background") or np.isfinite(array).all()
        if array.dtype.kind != kind or array.shape != shape or not array.size or not is_finite:
            raise ValueError(f"{name} is malformed")
    indices = [
        (arrays["pairs"], sizes["ends"]),
        (arrays["source"], n_columns),
        (arrays["feature"], len(Feature)),
        (arrays["end_classes"], n_classes),
    ]
    if any(array.min() < 0 or array.max() >= bound for array, bound in indices):
        raise ValueError("an index is out of range")
    if sizes["looked up"] and not {"lookup", "end_looked_up"} <= arrays.keys():
        raise ValueError("the looked-up features are missing")
    if "marks" in arrays and (sizes["knots"] < 2 or not np.isin(arrays["powers"], (1, 2)).all()):
        raise ValueError("the kernel is malformed")
