"""Read an OpenML download as a dataset, with the roles that its description states."""

from dataclasses import replace

from rogeo.errors import RogeoError, listing
from rogeo.experiment.data.download import Download
from rogeo.tables.dataset import Dataset
from rogeo.tables.infer.table import infer
from rogeo.tables.options import ReadOptions, Roles
from rogeo.tables.sources.source import Source


def read_download(
    download: Download,
    name: str,
    target: str | None,
    roles: Roles,
    options: ReadOptions,
    fold: str | None = None,
) -> Dataset:
    source = download.source(name)
    notes = []
    if download.is_deactivated:
        notes.append("OpenML has deactivated this set, which often means that it has a fault")
    targets = _columns_in(download.target, source)
    if target is None and len(targets) != 1:
        stated = f"the targets {listing(map(repr, targets))}" if targets else "no target"
        raise RogeoError(f"{name} states {stated}; name one as `target` in the config")
    chosen = source.resolve(target or targets[0])
    ignored = [column for entry in download.ignore for column in _columns_in(entry, source)]
    if chosen in map(source.find, targets):  # The other targets would give this one away.
        ignored += targets
    absent = [column for column in ignored if not source.find(column)]
    if absent:
        notes.append(f"OpenML says to ignore {listing(map(repr, absent))}, which the set lacks")
    excluded = [column for column in map(source.find, ignored) if column and column != chosen]
    data = infer(source, chosen, replace(roles, exclude=[*roles.exclude, *excluded]), options, fold)
    return replace(data, notes=notes + data.notes)


def _columns_in(entry: str | None, source: Source) -> list[str]:
    """The columns that a description's entry names: one, or several separated by commas."""
    if not entry or source.find(entry):
        return [entry] if entry else []
    return [name.strip(' "') for name in entry.split(",")]
