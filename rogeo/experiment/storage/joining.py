"""Join runs: the parts of one study, or different studies that share their data and splits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations as pairs_of
from typing import Any

import pyarrow as pa

from rogeo.errors import RogeoError, listing
from rogeo.evaluation.conditions import NAMES as CONDITION_NAMES
from rogeo.evaluation.conditions import combinations
from rogeo.experiment.storage.manifest import DatasetEntry, Extent, Failure, Manifest, MethodEntry
from rogeo.experiment.storage.results import Results

_PLACE = ("dataset", "repeat", "fold")
_SETTINGS = ("model", "params_for", "before", "search", "search_metric", "search_rows", "calibrate")


@dataclass(frozen=True)
class _Cell:
    """One method's folds on one data set."""

    folds: pa.Table
    failures: list[Failure]

    def is_whole(self) -> bool:
        return not self.failures

    def outcomes(self) -> pa.Table:
        order = ["repeat", "fold", *CONDITION_NAMES]
        table = self.folds.select([*order, "predicted", "probabilities"])
        return table.sort_by([(name, "ascending") for name in order])


@dataclass
class _Family:
    """One method of a config, with all points of its sweep and all its seeds."""

    name: str
    folder: str  # This is the first that has it.
    entries: dict[str, MethodEntry] = field(default_factory=dict)
    # The key is the data set and the entry.
    cells: dict[tuple[str, str], _Cell] = field(default_factory=dict)

    def is_same_as(self, other: "_Family") -> bool:
        """Whether their predictions agree, and any further folds come from the same settings."""
        if self.name != other.name:
            return False
        shared = [(self.cells[key], cell) for key, cell in other.cells.items() if key in self.cells]
        compared = [(a, b) for a, b in shared if a.is_whole() and b.is_whole()]
        if any(a.outcomes() != b.outcomes() for a, b in compared):
            return False
        if len(compared) == len(other.cells):
            return True
        first = next(iter(self.entries.values()))
        return all(_are_alike(self.entries.get(n, first), own) for n, own in other.entries.items())

    def add(self, other: "_Family") -> None:
        self.entries |= {
            name: own for name, own in other.entries.items() if name not in self.entries
        }
        for key, cell in other.cells.items():
            if key not in self.cells or len(cell.failures) < len(self.cells[key].failures):
                self.cells[key] = cell


def join(runs: list[tuple[str, Results]], notify: Callable[[str], None]) -> Results:
    """Gather the runs' methods, on the data sets for which every one of them has been run."""
    datasets = _datasets_of(runs)
    folders = listing(folder for folder, _ in runs)
    families: dict[str, _Family] = {}  # The key is the family's name in the joined run.
    for folder, run in runs:
        for family in _families_of(run, folder):
            same = next((f for f in families.values() if f.is_same_as(family)), None)
            if same:
                same.add(family)
            else:
                families[_free_name(family, families)] = family

    def lacking(dataset: str) -> list[str]:
        return [
            n for n, f in families.items() if any((dataset, e) not in f.cells for e in f.entries)
        ]

    kept = [name for name in datasets if not lacking(name)]
    split = _why_split(list(families.values()))
    if not kept and split:
        raise RogeoError(f"cannot join {folders}: {split}; repeat one of the parts")
    if not kept:
        first = next(iter(datasets))
        raise RogeoError(
            f"cannot join {folders}: no data set of the same name has all their methods ({first} "
            f"lacks {listing(lacking(first), 5)}); add the missing part, run with the same settings"
        )
    rest = [name for name in datasets if name not in kept]
    if rest:
        because = f", since {split}" if split else ""
        notify(f"Left out, as not every method was run on them{because}: {listing(rest)}.")
    methods, cells = [], []
    for label, family in families.items():
        for entry in family.entries.values():
            renamed = _renamed(entry, label)
            methods.append(renamed)
            cells += [_under(renamed.name, family.cells[name, entry.name]) for name in kept]
    manifest = _joined_manifest([run.manifest for _, run in runs], folders).replace(
        datasets=[datasets[name] for name in kept],
        methods=methods,
        failures=[failure for cell in cells for failure in cell.failures],
    )
    return _in_order(manifest, pa.concat_tables([cell.folds for cell in cells]))


def _why_split(families: list[_Family]) -> str | None:
    """Why two methods of one name count as different, if that is down to the user's code."""
    for one, other in pairs_of(families, 2):
        if one.name != other.name:
            continue
        for name in one.entries.keys() & other.entries.keys():
            if _has_other_code(one.entries[name], other.entries[name]):
                return f"the code of {one.name} differs between {one.folder} and {other.folder}"
    return None


def _datasets_of(runs: list[tuple[str, Results]]) -> dict[str, DatasetEntry]:
    """All the runs' data sets. It refuses runs that did not test the same thing in the same way."""
    datasets: dict[str, tuple[str, DatasetEntry]] = {}
    tested: dict[tuple[Any, ...], tuple[str, list[Any]]] = {}
    for folder, run in runs:

        def refuse(earlier: str, reason: str, folder: str = folder) -> RogeoError:
            return RogeoError(f"cannot join {earlier} and {folder}: {reason}")

        for key in ("scaling", "conditions"):
            ours, theirs = (getattr(r.manifest.config, key) or "none" for r in (runs[0][1], run))
            if ours != theirs:
                raise refuse(runs[0][0], f"they differ in {key} ({ours} against {theirs})")
        for data in run.manifest.datasets:
            earlier, known = datasets.setdefault(data.name, (folder, data))
            reason = _difference(known, data)
            if reason:
                raise refuse(earlier, reason)
        places = zip(*(run.table[name].to_pylist() for name in _PLACE), strict=True)
        for place, row in {place: row for row, place in enumerate(places)}.items():
            test = [run.table[name][row].as_py() for name in ("rows", "truth")]
            earlier, known_test = tested.setdefault(place, (folder, test))
            if known_test != test:
                raise refuse(earlier, f"they tested different rows of {place[0]}")
    return {name: data for name, (_, data) in datasets.items()}


def _difference(ours: DatasetEntry, theirs: DatasetEntry) -> str | None:
    """The reason that two runs' data sets of one name are not the same, or None."""
    splits = [{"protocol": data.protocol, **dict(data.cv)} for data in (ours, theirs)]
    key = next((key for key in splits[0] if splits[0][key] != splits[1][key]), None)
    if key:
        values = f"{splits[0][key]} against {splits[1][key]}"
        return f"their splits of {ours.name} differ in {key} ({values})"
    is_hashed = ours.content_hash and theirs.content_hash
    same_data = ["content_hash"] if is_hashed else ["sha256", "rows", "features", "labels"]
    if any(getattr(ours, key) != getattr(theirs, key) for key in same_data):
        return f"{ours.name} holds different data in each, or was read with other options"
    if ours.positive != theirs.positive:
        return f"{ours.name} has another positive class in each"
    return None


def _families_of(run: Results, folder: str) -> list[_Family]:
    rows = (
        run.table.select(["dataset", "method"]).to_pandas().groupby(["dataset", "method"]).indices
    )
    failures: dict[tuple[str, str], list[Failure]] = {}
    for failure in run.manifest.failures:
        failures.setdefault((failure.dataset, failure.method), []).append(failure)
    families: dict[str, _Family] = {}
    for entry in run.manifest.methods:
        family = families.setdefault(entry.family, _Family(entry.family, folder))
        family.entries[entry.name] = entry
        for data in run.manifest.datasets:
            key = data.name, entry.name
            folds = run.table.take(rows[key]) if key in rows else run.table.slice(0, 0)
            family.cells[key] = _Cell(folds, failures.get(key, []))
    return list(families.values())


def _are_alike(one: MethodEntry, other: MethodEntry) -> bool:
    """Whether two entries ran the same code and settings, apart from a sweep and the seed."""
    return _settings(one) == _settings(other) and not _has_other_code(one, other)


def _settings(entry: MethodEntry) -> list[Any]:
    fixed = {key: value for key, value in entry.params.items() if key not in entry.swept}
    shape = list(entry.swept), entry.name == entry.group
    return [fixed, shape, *(getattr(entry, key) for key in _SETTINGS)]


def _has_other_code(one: MethodEntry, other: MethodEntry) -> bool:
    """Whether the user's modules differ, or the objects behind settings that read the same."""
    is_comparable = one.name == other.name and one.fingerprint and other.fingerprint
    if (
        is_comparable
        and one.fingerprint != other.fingerprint
        and _settings(one) == _settings(other)
    ):
        return True
    return any(one.code[name] != other.code[name] for name in one.code.keys() & other.code.keys())


def _free_name(family: _Family, families: dict[str, _Family]) -> str:
    """The family's own name or, if that is taken, the name joined with its folder's."""
    entries = [_renamed(e, label) for label, f in families.items() for e in f.entries.values()]
    taken = {name for entry in entries for name in entry.names}
    if taken.isdisjoint([family.name, *family.entries]):
        return family.name
    label = f"{family.name} ({family.folder})"
    while label in taken:
        label += "'"
    return label


def _renamed(entry: MethodEntry, label: str) -> MethodEntry:
    name, group, family = (label + own.removeprefix(entry.family) for own in entry.names)
    return entry.replace(name=name, group=group, family=family)


def _under(method: str, cell: _Cell) -> _Cell:
    folds = cell.folds.set_column(1, "method", pa.repeat(pa.scalar(method), len(cell.folds)))
    return _Cell(folds, [failure.replace(method=method) for failure in cell.failures])


def _joined_manifest(manifests: list[Manifest], folders: str) -> Manifest:
    """The first run's manifest with all runs' provenance. Parts of one study keep its title."""
    first = manifests[0]
    is_one_study = all(
        (m.whole, m.config.title) == (first.whole, first.config.title) for m in manifests
    )
    software = {
        name: " and ".join(dict.fromkeys(m.software.get(name, own) for m in manifests))
        for name, own in first.software.items()
    }
    config = first.config.replace(
        title=first.config.title if is_one_study else f"The runs {folders}",
        skipped={name: why for m in manifests for name, why in m.config.skipped.items()},
    )
    return first.replace(
        config=config,
        whole=first.whole if is_one_study else Extent(datasets=[], methods=[]),
        software=software,
        clock=" and ".join(dict.fromkeys(manifest.clock for manifest in manifests)),
        finished=max(manifest.finished for manifest in manifests),
    )


def _in_order(manifest: Manifest, table: pa.Table) -> Results:
    """Put everything in the order of a single run, whatever the order of the parts."""

    def ranks(*lists: list[Any]) -> dict[Any, int]:
        return {
            name: rank for rank, name in enumerate(dict.fromkeys(n for own in lists for n in own))
        }

    sets = ranks(manifest.whole.datasets, manifest.extent.datasets)
    methods = ranks(manifest.whole.methods, manifest.extent.methods)
    conditions = ranks([tuple(c.values()) for c in combinations(manifest.config.conditions)])

    def order(place: dict[str, Any]) -> tuple[int, ...]:
        condition = conditions[tuple(place[name] for name in manifest.config.conditions)]
        return (
            sets[place["dataset"]],
            condition,
            place["repeat"],
            place["fold"],
            methods[place["method"]],
        )

    places = table.select([*_PLACE, "method", *manifest.config.conditions]).to_pylist()
    rows = sorted(range(len(places)), key=lambda row: order(places[row]))
    manifest = manifest.replace(
        datasets=sorted(manifest.datasets, key=lambda data: sets[data.name]),
        methods=sorted(manifest.methods, key=lambda method: methods[method.name]),
        failures=sorted(manifest.failures, key=lambda failure: order(failure.place)),
    )
    return Results(manifest, table.take(pa.array(rows, pa.int64())))
