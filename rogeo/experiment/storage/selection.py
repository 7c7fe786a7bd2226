"""Choose some of the methods and data sets of a config or of a finished run."""

from collections.abc import Collection, Sequence
from typing import Protocol, TypeVar

import pyarrow.compute as pc

from rogeo.errors import RogeoError, listing
from rogeo.experiment.storage.results import Results


class _Named(Protocol):
    @property
    def names(self) -> tuple[str, str, str]:
        """Its name, that name without the seed, and its name in the config."""


Named = TypeVar("Named", bound=_Named)


def methods_named(methods: Sequence[Named], names: Collection[str], place: str) -> list[Named]:
    """The methods with these names, in the names' order. Naming none keeps all."""
    for name in names:
        if not any(name in method.names for method in methods):
            known = listing(dict.fromkeys(method.names[-1] for method in methods))
            raise RogeoError(f"no method {name!r} in this {place}; it has {known}")
    named = [method for name in names for method in methods if name in method.names]
    return list({method.names[0]: method for method in named or methods}.values())


def datasets_named(known: Collection[str], names: Collection[str], place: str) -> list[str]:
    """The names of these data sets, once each. Naming none keeps all."""
    unknown = [name for name in names if name not in known]
    if unknown:
        raise RogeoError(f"no data set {unknown[0]!r} in this {place}; it has {listing(known)}")
    return list(dict.fromkeys(names or known))


def select(results: Results, methods: Collection[str], datasets: Collection[str]) -> Results:
    """Keep these methods and these data sets, in the order given."""
    manifest = results.manifest
    by_name = {data.name: data for data in results.manifest.datasets}
    kept_methods = {m.name: m for m in methods_named(manifest.methods, methods, "run")}
    kept_sets = {name: by_name[name] for name in datasets_named(by_name, datasets, "run")}
    # Where runs of different studies were joined, the whole is just what they hold.
    everything = manifest.whole if manifest.whole.methods else manifest.extent
    manifest = manifest.replace(
        methods=list(kept_methods.values()),
        datasets=list(kept_sets.values()),
        failures=[
            f for f in manifest.failures if f.method in kept_methods and f.dataset in kept_sets
        ],
        selected_from=manifest.selected_from or everything,
        # What the reader leaves out is not missing.
        whole=manifest.whole.replace(
            methods=list(kept_methods) if methods else manifest.whole.methods,
            datasets=list(kept_sets) if datasets else manifest.whole.datasets,
        ),
    )
    is_kept = pc.field("method").isin([*kept_methods]) & pc.field("dataset").isin([*kept_sets])
    return Results(manifest, results.table.filter(is_kept))
