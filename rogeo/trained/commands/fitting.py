"""`rogeo fit`: train a named model on a table, and save it."""

from pathlib import Path
from typing import Any

from joblib import cpu_count

from rogeo.documents.formats.csv import render_frame
from rogeo.errors import RogeoError, wrapped
from rogeo.models.registry import MODELS
from rogeo.runtime.files import require_writable, write_atomically
from rogeo.tables.sources.readers import readers_of
from rogeo.trained.classifier import TableClassifier
from rogeo.trained.file import require_replaceable
from rogeo.trained.from_table import train_on_table
from rogeo.trained.model import TrainedModel
from rogeo.trained.report.estimate import advice_on_missed_classes, expectations, leading_columns

_OUT_OF_FOLD_HEADER = b"repeat,fold,row,truth,prediction"


def fit_model(
    table: Path,
    target: str,
    test: Path | None,
    settings: dict[str, Any],
    out: Path,
    model: str,
    seed: int,
    balanced: bool,
    nodes: str | None,
    jobs: int | None,
    out_of_fold: Path | None,
) -> str:
    """Fit and save, and return what to expect. ``settings`` go to `TableClassifier`."""
    classifier = _classifier(model, seed, balanced, nodes)
    require_replaceable(out)
    if out_of_fold:
        _require_room_for_predictions(out_of_fold, out)
    asked = TableClassifier(classifier, estimate=True, verbose=True, random_state=seed, **settings)
    training, labels = train_on_table(
        asked, table, target, test, n_jobs=jobs or cpu_count(), tests_all=bool(out_of_fold)
    )
    fitted = training.model
    assert isinstance(fitted, TrainedModel)
    fitted.save(out)
    lines = [*expectations(fitted, is_whole=False), *advice_on_missed_classes(fitted)]
    lines.append(leading_columns([c.name for c in fitted.schema.columns], fitted.importances))
    lines.append(
        f"Saved {out}. Anyone who opens it can read {len(fitted.named_rows.values):,} of the "
        "training rows, so keep it as private as the table."
    )
    if out_of_fold and training.held_out:
        predictions = training.held_out.frame(labels)
        write_atomically(
            out_of_fold.resolve(), render_frame(predictions), fitted.readers & readers_of(test)
        )
        rows = "rows of the test table" if test else "rows"
        lines.append(f"Wrote {out_of_fold}: the predictions for {len(predictions):,} {rows}.")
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


def _classifier(model: str, seed: int, balanced: bool, nodes: str | None) -> Any:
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
