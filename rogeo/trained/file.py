"""The model file: a zip of `model.json` and plain NumPy arrays. Loading it runs no code."""

import io
import json
import zipfile
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import rogeo
from rogeo.engine.nodes import Nodes
from rogeo.engine.prediction import Scorer, SignScorer
from rogeo.errors import LimitError, RogeoError
from rogeo.migrations import model_file as old_files
from rogeo.migrations.trained_model import current_estimate, with_one_order
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.warped_kernel import WarpedKernel
from rogeo.rows.overlap import SeenRows
from rogeo.runtime.files import parse_versioned, require_writable, write_atomically
from rogeo.runtime.limits import memory_limit, require_memory
from rogeo.runtime.permissions import Readers
from rogeo.tables.encoding import Encoder, Feature
from rogeo.tables.labels import Labels
from rogeo.tables.schema import Schema
from rogeo.trained.contents import ModelContents, NamedRows, Shareable
from rogeo.trained.decision import Decision
from rogeo.trained.drift.prediction_profile import CUTS, PredictionProfile
from rogeo.trained.drift.profile import STORED_ARRAYS, Basis, Profile
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.predictor import Origin
from rogeo.trained.preparation import Preparation

Model = TypeVar("Model", bound=ModelContents)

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
    **old_files.OLD_SIMILARITY_ARRAYS,
}
# The file's name for each field of the ensemble's kernel.
_KERNEL_FIELDS = {
    "knots": "knots",
    "marks": "warped_knots",
    "powers": "powers",
    "heights": "amplitudes",
}


def save_model(model: ModelContents, path: Path) -> None:
    labels = model.target_labels
    if labels.typed is not None and _as_plain_array(labels.typed) is None:
        # Such labels are stored as text, which sorts in another way.
        model = replace(model, target_labels=replace(labels, typed=None)).with_sorted_classes()
    scorer, origin = model.scorer, model.origin
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": rogeo.__version__,
        "model": origin.model,
        "params": origin.params,
        "lam": scorer.lam,
        "labels": model.labels,
        "labels_are_text": model.target_labels.is_text,
        "class_sizes": origin.class_sizes,
        "estimate": origin.estimate and asdict(origin.estimate),
        "predictions": origin.predictions and asdict(origin.predictions),
        "doubts": origin.doubts,
        "training_file": origin.training_file,
        "training_sha256": origin.training_sha256,
        "decision": asdict(model.decision),
        "schema": asdict(model.schema),
        "shareable": model.shareable and asdict(model.shareable),
    }
    arrays: dict[str, Any] = asdict(model.encoder) | {
        "pairs": scorer.nodes.pairs,
        "weights": scorer.weights,
        "intercept": scorer.intercept,
        "end_rows": scorer.nodes.end_rows,
        "end_values": model.named_rows.values,
        "end_classes": model.named_rows.classes,
        "end_file_rows": model.named_rows.numbers,
        "end_positions": model.named_rows.positions,
        "background": model.background,
        "labels": _as_plain_array(model.target_labels.typed),
    }
    if seen := model.all_seen_rows:
        arrays |= {"row_hashes": seen.hashes, "row_classes": seen.classes.astype(np.int8)}
    if isinstance(scorer, KernelScorer):
        arrays |= {name: getattr(scorer.kernel, field) for name, field in _KERNEL_FIELDS.items()}
    if model.encoder.lookup is not None:  # A training row has looked-up values of its own.
        arrays["end_looked_up"] = scorer.nodes.ends[:, model.encoder.feature == Feature.LOOKED_UP]
    if (profile := model.preparation.profile) and profile.basis == Basis.ALL_ROWS:
        arrays |= {name: getattr(profile, name) for name in STORED_ARRAYS}
        arrays["category_counts"] = np.concatenate(profile.counts) if profile.counts else None
    old_files.add_old_similarity(scorer, header, arrays)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, indent=1, default=_plain).encode())
        for name, array in arrays.items():
            if array is not None:  # A model from an older file lacks some arrays.
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
    require_replaceable(path)
    # Resolving the path lets a link to a model stay a link.
    write_atomically(path.resolve(), buffer.getvalue(), model.readers)


def _as_plain_array(values: np.ndarray | None) -> np.ndarray | None:
    """The values in one of NumPy's own types, or None if only a pickle could hold them."""
    if values is None or values.dtype != object:
        return values
    return np.array(values.tolist()) if all(isinstance(v, str | bytes) for v in values) else None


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
            read_model(path, ModelContents)
        except LimitError:
            raise
        except RogeoError as error:
            raise RogeoError(
                f"{path} exists and is not a model that this release reads, so it is left alone; "
                "choose another --out"
            ) from error


def read_model(path: Path, cls: type[Model]) -> Model:
    if not path.is_file():
        raise RogeoError(f"{path} is not a file; make a model with `rogeo fit`")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            require_memory(2 * size, f"loading {path}", "use a smaller model")
            header = parse_versioned(archive.read(_HEADER), FORMAT, VERSION, path)
            arrays = {
                name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
                for name in (*_ARRAYS, "labels")
                if f"{name}.npy" in archive.namelist()
            }
        if header["version"] == 1:
            header, arrays = old_files.from_version_1(header, arrays)
        model = with_one_order(_assemble(header, arrays, cls), header.get("listed_classes", ()))
        return replace(model, readers=Readers.of([path]))
    except (RogeoError, PermissionError):
        raise
    except Exception as error:
        # The error may be of zip, zlib, a key or a shape, by what is broken.
        raise RogeoError(
            f"{path} is not a rogeo model file, or is truncated or damaged; copy it again, or make "
            "one with `rogeo fit`"
        ) from error


def _assemble(header: dict[str, Any], arrays: dict[str, np.ndarray], cls: type[Model]) -> Model:
    schema = Schema.from_json(header["schema"])
    labels = _labels(header, arrays.pop("labels", None))
    _check(arrays, len(schema.columns), len(labels))
    encoder = Encoder(**{f.name: arrays[f.name] for f in fields(Encoder) if f.name in arrays})
    named_rows = NamedRows(
        arrays["end_values"],
        arrays["end_classes"],
        arrays["end_file_rows"],
        arrays.get("end_positions"),
    )
    origin = Origin(
        header["model"],
        header["params"],
        header["class_sizes"],
        header["estimate"] and Estimate(**current_estimate(header["estimate"])),
        header["written_by"],
        header["version"],
        _prediction_profile(header.get("predictions"), len(labels)),
        tuple(map(str, header.get("doubts", ()))),
        header.get("training_file"),
        header.get("training_sha256"),
    )
    ends = encoder.transform(named_rows.values, arrays.get("end_looked_up"))
    scorer = _scorer(header, arrays, ends)
    decision = Decision(**header.get("decision", {}))
    if decision != Decision() and (decision.positive not in labels.spellings or len(labels) != 2):
        raise ValueError("the decision is malformed")
    preparation, background = Preparation(schema, encoder), arrays.get("background")
    model = cls(preparation, labels, origin, scorer, named_rows, background, decision=decision)
    if "row_hashes" in arrays:
        seen = SeenRows(arrays["row_hashes"], arrays["row_classes"].astype(int))
        model = replace(model, all_seen_rows=seen, shareable=Shareable(**header["shareable"]))
    if STORED_ARRAYS[0] in arrays:
        stored: dict[str, Any] = {name: arrays[name] for name in STORED_ARRAYS}
        counts = (
            _by_column(arrays["category_counts"], schema) if "category_counts" in arrays else None
        )
        profile = Profile(sum(header["class_sizes"]), arrays["background"], **stored, counts=counts)
    else:
        profile = model.profile  # An older file allows only a partial profile.
    return replace(model, preparation=replace(preparation, profile=profile))


def _prediction_profile(stored: dict[str, Any] | None, n_classes: int) -> PredictionProfile | None:
    if stored is None:
        return None
    shares = np.array([stored[name] for name in ("held_out", "trained", "design_effects")], float)
    if shares.shape[1] not in (n_classes, n_classes + len(CUTS)):
        raise ValueError("the predictions are malformed")
    return PredictionProfile(**stored)


def _by_column(counts: np.ndarray, schema: Schema) -> list[np.ndarray]:
    ends = np.cumsum([len(column.categories) + 1 for column in schema.columns])
    if ends[-1] != len(counts) or counts.min() < 0:
        raise ValueError("the categories' counts are malformed")
    return np.split(counts, ends[:-1])


def _labels(header: dict[str, Any], typed: np.ndarray | None) -> Labels:
    spellings = list(map(str, header["labels"]))
    if typed is not None:
        typed = typed.astype(object if typed.dtype.kind == "U" else typed.dtype).reshape(
            len(spellings)
        )
    return Labels(spellings, bool(header["labels_are_text"]), typed)


def _scorer(header: dict[str, Any], arrays: dict[str, np.ndarray], ends: np.ndarray) -> Scorer:
    nodes = Nodes(ends, arrays["end_rows"], np.ascontiguousarray(arrays["pairs"], np.int32))
    shared = nodes, arrays["weights"], arrays["intercept"], float(header["lam"])
    if header["model"] in ("oge", "roge", "pairs"):
        return SignScorer(*shared)
    if "marks" in arrays:
        kernel = WarpedKernel(**{field: arrays[name] for name, field in _KERNEL_FIELDS.items()})
        return KernelScorer(*shared, kernel)
    return old_files.old_scorer(shared, header, arrays)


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
