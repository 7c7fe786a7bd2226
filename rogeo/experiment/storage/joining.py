"""Several runs as one, and a part of a run."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError, listing
from rogeo.experiment.storage.results import Results

_NAMES = ("name", "group", "family")
_PLACE = ("dataset", "repeat", "fold")


def select(results: Results, methods: Collection[str], datasets: Collection[str]) -> Results:
    """Methods come in the order given, so the first is the reference. Naming none keeps all."""
    manifest = dict(results.manifest)
    for kind, key, names in (("method", "methods", methods), ("data set", "datasets", datasets)):
        chosen: dict[str, Any] = {}
        for name in names:
            if not (found := [i for i in manifest[key] if name in _names_of(i, kind)]):
                known = dict.fromkeys(item.get("family", item["name"]) for item in manifest[key])
                raise RogeoError(f"no {kind} {name!r} in this run; it has {listing(known)}")
            chosen |= {item["name"]: item for item in found}
        manifest[key] = list(chosen.values()) or manifest[key]
    kept = {key: [item["name"] for item in manifest[f"{key}s"]] for key in ("method", "dataset")}
    manifest["failures"] = [f for f in manifest["failures"] if all(f[k] in kept[k] for k in kept)]
    is_kept = pc.field("method").isin(kept["method"]) & pc.field("dataset").isin(kept["dataset"])
    return Results(manifest, results.table.filter(is_kept))


def _names_of(item: dict[str, Any], kind: str) -> list[str]:
    return [item[key] for key in _NAMES] if kind == "method" else [item["name"]]


def join(runs: list[tuple[str, Results]], notify: Callable[[str], None]) -> Results:
    """The runs' methods side by side, on the data sets that all of them have."""
    names = [[data["name"] for data in run.manifest["datasets"]] for _, run in runs]
    shared = [name for name in names[0] if all(name in others for others in names)]
    folders = listing(folder for folder, _ in runs)
    if not shared:
        raise RogeoError(f"cannot join {folders}: they have no data set of the same name")
    parts = [select(run, (), shared) for _, run in runs]
    joined = parts[0]
    for (folder, _), part in zip(runs[1:], parts[1:], strict=True):
        if reason := _difference(parts[0], part):
            raise RogeoError(f"cannot join {runs[0][0]} and {folder}: {reason}")
        joined = _with_methods_of(joined, part, folder)
    if rest := dict.fromkeys(name for own in names for name in own if name not in shared):
        notify(f"Left out, as not every run has them: {listing(rest)}.")
    config = joined.manifest["config"] | {"title": f"The runs {folders}"}
    return replace(joined, manifest=joined.manifest | {"config": config})


def _difference(one: Results, other: Results) -> str | None:
    for key in ("scaling", "conditions"):
        ours, theirs = (run.manifest["config"].get(key) or "none" for run in (one, other))
        if ours != theirs:
            return f"they differ in {key} ({ours} against {theirs})"
    for ours, theirs in zip(one.manifest["datasets"], other.manifest["datasets"], strict=True):
        is_hashed = ours["content_hash"] and theirs["content_hash"]
        same_data = ["content_hash"] if is_hashed else ["sha256", "rows", "features", "labels"]
        splits = [{"protocol": data["protocol"], **data["cv"]} for data in (ours, theirs)]
        if splits[0] != splits[1]:
            key = next(key for key in splits[0] if splits[0][key] != splits[1][key])
            values = f"{splits[0][key]} against {splits[1][key]}"
            return f"their splits of {ours['name']} differ in {key} ({values})"
        if any(ours[key] != theirs[key] for key in same_data):
            return f"{ours['name']} holds different data in each, or was read with other options"
    ours, theirs = (_by_fold(run.table, "rows", "truth") for run in (one, other))
    for place in ours.keys() & theirs.keys():
        if ours[place] != theirs[place]:
            return f"they tested different rows of {place[0]}"
    return None


def _by_fold(table: pa.Table, *columns: str) -> dict[tuple[Any, ...], Any]:
    places = zip(*(table[name].to_pylist() for name in _PLACE), strict=True)
    rows = {place: row for row, place in enumerate(places)}
    return {place: [table[c][row].as_py() for c in columns] for place, row in rows.items()}


def _with_methods_of(joined: Results, part: Results, folder: str) -> Results:
    """A method of both counts once if its results agree, and else gains the folder's name."""
    manifest, tables = dict(joined.manifest), [joined.table]
    for family in dict.fromkeys(method["family"] for method in part.manifest["methods"]):
        added, label = select(part, [family], ()), family
        if family in (taken := {m[key] for m in manifest["methods"] for key in _NAMES}):
            is_in_first = any(family in _names_of(m, "method") for m in joined.manifest["methods"])
            if is_in_first and _outcomes(added) == _outcomes(select(joined, [family], ())):
                continue
            label = f"{family} ({folder})"
            while label in taken:
                label += "'"

        def renamed(name: str, old: str = family, new: str = label) -> str:
            return new + name.removeprefix(old)

        methods = [m | {key: renamed(m[key]) for key in _NAMES} for m in added.manifest["methods"]]
        failures = [f | {"method": renamed(f["method"])} for f in added.manifest["failures"]]
        manifest["methods"] = manifest["methods"] + methods
        manifest["failures"] = manifest["failures"] + failures
        column = pa.array(map(renamed, added.table["method"].to_pylist()), pa.string())
        tables.append(added.table.set_column(1, "method", column))
    manifest["finished"] = max(manifest["finished"], part.manifest["finished"])
    manifest["software"] = {
        name: " and ".join(
            dict.fromkeys([*ours.split(" and "), part.manifest["software"].get(name, ours)])
        )
        for name, ours in manifest["software"].items()
    }
    return Results(manifest, pa.concat_tables(tables))


def _outcomes(results: Results) -> list[dict[str, Any]]:
    table = results.table.select([*_PLACE, "method", "predicted", "probabilities"])
    return table.sort_by([(name, "ascending") for name in (*_PLACE, "method")]).to_pylist()
