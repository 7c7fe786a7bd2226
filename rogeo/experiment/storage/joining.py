"""Join several runs into one, and select a part of a run."""

from collections.abc import Callable, Collection
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError, listing
from rogeo.experiment.storage.results import Results

_PLACE = ("dataset", "repeat", "fold")


def select(results: Results, methods: Collection[str], datasets: Collection[str]) -> Results:
    """Keep these methods, in this order, and these data sets. Naming none keeps all."""
    manifest = results.manifest
    for name in methods:
        if not any(name in method.names for method in manifest.methods):
            known = listing(dict.fromkeys(method.family for method in manifest.methods))
            raise RogeoError(f"no method {name!r} in this run; it has {known}")
    by_name = {data.name: data for data in manifest.datasets}
    if unknown := [name for name in datasets if name not in by_name]:
        raise RogeoError(f"no data set {unknown[0]!r} in this run; it has {listing(by_name)}")
    named = [method for name in methods for method in manifest.methods if name in method.names]
    kept_methods = {method.name: method for method in named or manifest.methods}
    kept_sets = {name: by_name[name] for name in datasets or by_name}
    manifest = manifest.replace(
        methods=list(kept_methods.values()),
        datasets=list(kept_sets.values()),
        failures=[
            f for f in manifest.failures if f.method in kept_methods and f.dataset in kept_sets
        ],
    )
    is_kept = pc.field("method").isin([*kept_methods]) & pc.field("dataset").isin([*kept_sets])
    return Results(manifest, results.table.filter(is_kept))


def join(runs: list[tuple[str, Results]], notify: Callable[[str], None]) -> Results:
    """Set the runs' methods side by side, on the data sets that all of them have."""
    names = [[data.name for data in run.manifest.datasets] for _, run in runs]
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
    config = joined.manifest.config.replace(title=f"The runs {folders}")
    return Results(joined.manifest.replace(config=config), joined.table)


def _difference(one: Results, other: Results) -> str | None:
    """The reason that two runs cannot be joined, or None."""
    for key in ("scaling", "conditions"):
        ours, theirs = (getattr(run.manifest.config, key) or "none" for run in (one, other))
        if ours != theirs:
            return f"they differ in {key} ({ours} against {theirs})"
    for ours, theirs in zip(one.manifest.datasets, other.manifest.datasets, strict=True):
        is_hashed = ours.content_hash and theirs.content_hash
        same_data = ["content_hash"] if is_hashed else ["sha256", "rows", "features", "labels"]
        splits = [{"protocol": data.protocol, **dict(data.cv)} for data in (ours, theirs)]
        if splits[0] != splits[1]:
            key = next(key for key in splits[0] if splits[0][key] != splits[1][key])
            values = f"{splits[0][key]} against {splits[1][key]}"
            return f"their splits of {ours.name} differ in {key} ({values})"
        if any(getattr(ours, key) != getattr(theirs, key) for key in same_data):
            return f"{ours.name} holds different data in each, or was read with other options"
    our_rows, their_rows = (_by_fold(run.table, "rows", "truth") for run in (one, other))
    for place in our_rows.keys() & their_rows.keys():
        if our_rows[place] != their_rows[place]:
            return f"they tested different rows of {place[0]}"
    return None


def _by_fold(table: pa.Table, *columns: str) -> dict[tuple[Any, ...], Any]:
    places = zip(*(table[name].to_pylist() for name in _PLACE), strict=True)
    rows = {place: row for row, place in enumerate(places)}
    return {place: [table[c][row].as_py() for c in columns] for place, row in rows.items()}


def _with_methods_of(joined: Results, part: Results, folder: str) -> Results:
    """Add a run's methods. One of a taken name counts once if it agrees, and else is renamed."""
    first, second = joined.manifest, part.manifest
    methods, failures, tables = list(first.methods), list(first.failures), [joined.table]
    for family in dict.fromkeys(method.family for method in second.methods):
        added, label = select(part, [family], ()), family
        if family in (taken := {name for method in methods for name in method.names}):
            is_in_first = any(family in method.names for method in first.methods)
            if is_in_first and _outcomes(added) == _outcomes(select(joined, [family], ())):
                continue
            label = f"{family} ({folder})"
            while label in taken:
                label += "'"

        def renamed(name: str, old: str = family, new: str = label) -> str:
            return new + name.removeprefix(old)

        methods += [
            m.replace(name=renamed(m.name), group=renamed(m.group), family=renamed(m.family))
            for m in added.manifest.methods
        ]
        failures += [f.replace(method=renamed(f.method)) for f in added.manifest.failures]
        column = pa.array(map(renamed, added.table["method"].to_pylist()), pa.string())
        tables.append(added.table.set_column(1, "method", column))
    software = {
        name: " and ".join(dict.fromkeys([*ours.split(" and "), second.software.get(name, ours)]))
        for name, ours in first.software.items()
    }
    finished = max(first.finished, second.finished)
    manifest = first.replace(
        methods=methods, failures=failures, software=software, finished=finished
    )
    return Results(manifest, pa.concat_tables(tables))


def _outcomes(results: Results) -> list[dict[str, Any]]:
    table = results.table.select([*_PLACE, "method", "predicted", "probabilities"])
    return table.sort_by([(name, "ascending") for name in (*_PLACE, "method")]).to_pylist()
