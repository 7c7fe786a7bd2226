"""`rogeo fit`: train a named model on a table, and save it."""

from pathlib import Path
from typing import Any

from rogeo.documents.formats.csv import render_frame
from rogeo.errors import RogeoError, wrapped
from rogeo.models.registry import MODELS
from rogeo.runtime.files import require_writable, write_atomically
from rogeo.tables.sources.readers import readers_of
from rogeo.trained.file.archive import require_replaceable
from rogeo.trained.from_table import read_training_table
from rogeo.trained.model import TrainedModel
from rogeo.trained.options import FitOptions
from rogeo.trained.report.estimate import advice_on_missed_classes, expectations, leading_columns
from rogeo.trained.training import train

_OUT_OF_FOLD_HEADER = b"repeat,fold,row,truth,prediction"


def fit_and_save(
    table: Path,
    target: str,
    options: FitOptions,
    *,
    test: Path | None,
    out: Path,
    out_of_fold: Path | None,
) -> str:
    """Write the model and any test predictions, and return what to expect of the model."""
    require_replaceable(out)
    if out_of_fold:
        _require_room_for_predictions(out_of_fold, out)

    result = train(read_training_table(table, target, options, test=test), options)
    model = result.model
    assert isinstance(model, TrainedModel)
    model.save(out)

    lines = [*expectations(model, is_whole=False), *advice_on_missed_classes(model)]
    lines.append(leading_columns([c.name for c in model.schema.columns], model.importances))
    lines.append(
        f"Saved {out}. Anyone who opens it can read {len(model.named_rows.values):,} of the "
        "training rows, so keep it as private as the table."
    )
    if out_of_fold and result.out_of_fold is not None:
        readers = model.readers & readers_of(test)
        write_atomically(out_of_fold.resolve(), render_frame(result.out_of_fold), readers)
        rows = f"{len(result.out_of_fold):,} rows" + (" of the test table" if test else "")
        lines.append(f"Wrote {out_of_fold}: the predictions for {rows}.")
    return wrapped("\n".join(lines))


def _require_room_for_predictions(path: Path, model: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but earlier predictions."""
    require_writable(path, "--out-of-fold")
    if path.resolve() == model.resolve():
        raise RogeoError(f"--out and --out-of-fold both name {path}; give each its own file")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_OUT_OF_FOLD_HEADER)) == _OUT_OF_FOLD_HEADER:
                return
    if path.exists():
        raise RogeoError(
            f"{path} exists and is not a file of out-of-fold predictions, so it is left alone; "
            "choose another --out-of-fold"
        )


def named_classifier(model: str, *, seed: int, balanced: bool, nodes: str | None) -> Any:
    if balanced and model != "geometric":
        raise RogeoError(f"{model} weighs all rows equally; --balanced needs --model geometric")
    params: dict[str, Any] = {} if model == "oge" else {"random_state": seed}
    if balanced:
        params["class_weight"] = "balanced"
    if nodes is not None:
        if model == "oge":
            raise RogeoError("OGE keeps every node; --nodes needs --model pairs, roge or geometric")
        is_count = nodes.isdecimal() and len(nodes) < 10 and int(nodes) > 0
        if not is_count and nodes.lower() != "auto":
            raise RogeoError(f"--nodes takes a count such as 128, or auto, not {nodes!r}")
        name = "max_nodes" if model == "geometric" else "n_nodes"
        params[name] = int(nodes) if is_count else "auto"
    return MODELS[model](**params)
