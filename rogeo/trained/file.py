"""The model file: a zip of `model.json` and plain NumPy arrays. Loading it runs no code."""

import io
import json
import zipfile
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

import rogeo
from rogeo.data.encoding import Encoder
from rogeo.data.tables.columns import Column
from rogeo.errors import RogeoError
from rogeo.geometry.nodes import Nodes
from rogeo.geometry.similarity import Similarity, Space
from rogeo.models.ensemble import GeometricEnsembleClassifier
from rogeo.models.registry import MODELS
from rogeo.runtime.files import parse_versioned, write_atomically
from rogeo.runtime.limits import require_memory
from rogeo.trained.model import TrainedModel
from rogeo.trained.schema import Schema

FORMAT, VERSION = "rogeo model", 1
_HEADER = "model.json"

# Each array's kind of number and its dimensions. The kernels check no index, so loading does.
_ARRAYS = {
    "pairs": ("i", "nodes", 2),
    "weights": ("f", "nodes", "outputs"),
    "intercept": ("f", "outputs"),
    "end_values": ("f", "ends", "columns"),
    **dict.fromkeys(("end_rows", "end_classes", "end_file_rows"), ("i", "ends")),
    **dict.fromkeys(("source", "category"), ("i", "features")),
    **dict.fromkeys(("fill", "low", "span", "feature_weights"), ("f", "features")),
    **dict.fromkeys(("knots", "ranks"), ("f", "features", "knots")),
    "scales": ("f", "terms", 4),
}


def save_model(model: TrainedModel, path: Path) -> None:
    classifier = model.classifier
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": rogeo.__version__,
        "model": next(name for name, cls in MODELS.items() if type(classifier) is cls),
        "params": classifier.get_params(),
        "lam": classifier.lam_,
        "labels": model.labels,
        "schema": asdict(model.schema),
    }
    arrays = asdict(model.encoder) | {
        "pairs": classifier.nodes_.pairs,
        "weights": classifier.weights_.reshape(classifier.n_nodes_, -1),
        "intercept": np.ravel(classifier.intercept_),
        "end_rows": classifier.nodes_.end_rows,
        "end_values": model.end_values,
        "end_classes": model.end_classes,
        "end_file_rows": model.end_file_rows,
    }
    if isinstance(classifier, GeometricEnsembleClassifier):
        header["slope"] = classifier.slope_
        arrays |= asdict(classifier.similarity_)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, indent=1).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    require_replaceable(path)
    write_atomically(path, buffer.getvalue())


def require_replaceable(path: Path) -> None:
    """Only an earlier model may be overwritten."""
    if path.exists():
        try:
            load_model(path)
        except RogeoError as error:
            raise RogeoError(
                f"{path} exists and is not a model that this release reads, so it is left alone; "
                "choose another --out"
            ) from error


def load_model(path: str | PathLike[str]) -> TrainedModel:
    """Open a file written by ``rogeo fit``."""
    path = Path(path)
    if not path.is_file():
        raise RogeoError(f"{path} is not a file; make a model with `rogeo fit`")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            require_memory(2 * size, f"loading {path}", "use a smaller model")
            header = parse_versioned(archive.read(_HEADER), FORMAT, VERSION, path)
            arrays = {
                name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
                for name in _ARRAYS
                if f"{name}.npy" in archive.namelist()
            }
        return _assemble(header, arrays)
    except (RogeoError, PermissionError):
        raise
    except Exception as error:  # zip, zlib, key and shape errors, by what is broken
        raise RogeoError(
            f"{path} is not a rogeo model file, or is truncated or damaged; copy it again, or make "
            "one with `rogeo fit`"
        ) from error


def _assemble(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> TrainedModel:
    columns = [
        Column(**column | {"categories": column["categories"] and tuple(column["categories"])})
        for column in header["schema"]["columns"]
    ]
    labels = [str(label) for label in header["labels"]]
    _check(arrays, len(columns), len(labels))
    encoder = Encoder(*(arrays[field.name] for field in fields(Encoder)))
    ends = encoder.transform(arrays["end_values"])

    classifier = MODELS[header["model"]](**header["params"])
    classifier.classes_, classifier.n_features_in_ = np.arange(len(labels)), ends.shape[1]
    classifier.nodes_ = Nodes(
        ends, arrays["end_rows"], np.ascontiguousarray(arrays["pairs"], np.int32)
    )
    classifier.lam_ = float(header["lam"])
    classifier._set_weights(arrays["weights"], arrays["intercept"])
    if isinstance(classifier, GeometricEnsembleClassifier):
        classifier.similarity_ = Similarity(*(arrays[field.name] for field in fields(Similarity)))
        classifier.slope_ = float(header["slope"])
    schema = Schema(**header["schema"] | {"columns": columns})
    named_rows = (arrays[name] for name in ("end_values", "end_classes", "end_file_rows"))
    return TrainedModel(schema, encoder, classifier, labels, *named_rows)


def _check(arrays: dict[str, np.ndarray], n_columns: int, n_classes: int) -> None:
    sizes: dict[Any, int] = {
        2: 2,
        4: 4,
        "columns": n_columns,
        "outputs": 1 if n_classes == 2 else n_classes,
    }
    for name, array in arrays.items():
        kind, *dimensions = _ARRAYS[name]
        shape = tuple(sizes.setdefault(d, n) for d, n in zip(dimensions, array.shape, strict=True))
        is_finite = name == "end_values" or np.isfinite(array).all()
        if array.dtype.kind != kind or array.shape != shape or not array.size or not is_finite:
            raise ValueError(f"{name} is malformed")
    indices = [
        (arrays["pairs"], sizes["ends"]),
        (arrays["source"], n_columns),
        (arrays["end_classes"], n_classes),
        (arrays.get("scales", np.zeros((1, 4)))[:, 0], len(Space)),
    ]
    if any(array.min() < 0 or array.max() >= bound for array, bound in indices):
        raise ValueError("an index is out of range")
