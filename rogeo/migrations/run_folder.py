"""Run folders of format versions 1 to 3.

The folds of version 1 did not note the code that they ran. Neither it nor version 2
noted a model's own bounds, a row's place in its source, or a split's size before a condition
sampled it.

Up to version 3, times were elapsed ones, and a model had no intercept unless its config said so.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rogeo.engine.weights import lambda_bounds, size_bound
from rogeo.runtime.files import file_sha256, write_atomically

Plain = dict[str, Any]

# These are the values that an earlier version meant where it had no key.
_CONFIG = {"metric": "accuracy"}
_ENTRIES: dict[str, Plain] = {
    "datasets": {"content_hash": None, "protocol": "stratified", "group": None, "order": None}
    | {"labels_are_text": False, "positive": 1, "fold": None, "fold_names": [], "test_share": 0},
    "methods": {"before": [], "search_metric": "accuracy", "fingerprint": None, "code": {}},
    "failures": {"traceback": ""},
}
_SIGN_NETWORKS = ("oge", "roge", "random-pairs", "pairs")


def upgrade(stored: Plain, records: list[Plain]) -> tuple[Plain, list[Plain]]:
    """Add the later keys and columns. A damaged manifest is left for its validation to name."""
    if stored["version"] < 3:
        stored, records = _to_version_3(stored, records)
    with suppress(KeyError, TypeError):
        for method in stored["methods"]:
            has_argument = method["model"] in (*_SIGN_NETWORKS, "textbook")
            if has_argument and "fit_intercept" not in method["search"]:
                method["params"] = {"fit_intercept": False} | method["params"]
        # Release 1.0.0 wrote `margin: 1` into every config, so it was never read as one nat.
        if stored["config"]["metric"] == "log_loss" and stored["config"].get("margin") == 1:
            stored["config"]["margin"] = None
    return stored | {"clock": "elapsed"}, records


def _to_version_3(stored: Plain, records: list[Plain]) -> tuple[Plain, list[Plain]]:
    with suppress(KeyError, TypeError):
        stored = stored | {"config": _CONFIG | stored["config"]}
        for key, defaults in _ENTRIES.items():
            stored[key] = [defaults | entry for entry in stored[key]]
        names = {key: [entry["name"] for entry in stored[key]] for key in ("datasets", "methods")}
        stored["whole"] = names
        methods = {method["name"]: method for method in stored["methods"]}
        for data in stored["datasets"]:
            own = [record for record in records if record["dataset"] == data["name"]]
            for record in own:
                # Version 1 trained on all other rows, and so on every class.
                if stored["version"] == 1:
                    record["train_rows"] = data["rows"] - len(record["rows"])
                    record["train_classes"] = len(data["labels"])
                record |= _bounds(record, methods[record["method"]])
                record["source_rows"] = _source_rows(record["rows"], data)
            data["test_share"] = _test_share(own, data) if own else 0
    return stored, records


def _bounds(record: Plain, method: Plain) -> Plain:
    """Work out a named model's bounds from its settings, and from the values that it chose."""
    model = method["model"]
    bounds = dict[str, bool]()
    # A parameter that is searched is never "auto".
    params = method["params"] | dict.fromkeys(method["search"])
    if model in _SIGN_NETWORKS and record["lam"] is not None:
        if model == "pairs" and params.get("n_nodes") == "auto":
            bounds |= size_bound(record["nodes"], 512, "the ceiling of n_nodes")
        is_sized = model in ("roge", "random-pairs") and params.get("n_nodes", "auto") == "auto"
        ceiling = params.get("max_nodes", 512)
        if is_sized and ceiling:
            bounds |= size_bound(record["nodes"], ceiling)
        if params.get("lam", "auto") == "auto":
            bounds |= lambda_bounds(record["lam"])
    return {"bounds": list(bounds), "at_bounds": [name for name in bounds if bounds[name]]}


def _source_rows(rows: list[int], data: Plain) -> list[int] | None:
    """The rows' places in their source, or None if rows without a label were dropped before."""
    if any("with no label" in line for line in data["summary"]):
        return None
    has_test_table = data["protocol"] == "fixed" and not data["code"]
    return list(range(len(rows))) if has_test_table else rows


def _test_share(records: list[Plain], data: Plain) -> float:
    tested = {(record["repeat"], record["fold"]): len(record["rows"]) for record in records}
    trained = {place: data["rows"] - size for place, size in tested.items()}
    if data["protocol"] == "ordered":  # A fold trains on none of the later periods.
        trained = {p: data["rows"] - sum(n for q, n in tested.items() if q >= p) for p in tested}
    whole = [record for record in records if record.get("train_size") in (None, 1)]
    trained |= {(record["repeat"], record["fold"]): record["train_rows"] for record in whole}
    return sum(tested.values()) / sum(trained.values())


def keep_results(folder: Path, version: int, outputs: Iterable[str]) -> Path:
    """Copy the results and ``outputs`` into a subfolder, before a new run replaces them."""
    kept = folder / f"version-{version}-{file_sha256(folder / 'run.json')[:6]}"
    if not (kept / "run.json").is_file():  # run.json is copied last, so it marks a whole copy.
        for name in [*outputs, "folds.csv", "folds.parquet", "run.json"]:
            if (folder / name).is_file() and (kept / name).resolve().is_relative_to(kept.resolve()):
                write_atomically(kept / name, (folder / name).read_bytes())
    return kept


def refit_notice(folder: Path, kept: Path | None, has_resumed: bool) -> str | None:
    """Why the folder's folds are fitted again, if that is because of its version."""
    record = None if has_resumed else next(folder.glob("records/*.json"), None)
    if not kept and not (record and record.read_bytes().startswith(b'{"version": 1,')):
        return None
    where = f" Its results are kept in {kept}." if kept else ""
    return f"An earlier release made {folder}, so its folds are refitted.{where}"
