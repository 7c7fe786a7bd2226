"""Resume a run: find the stored folds that still hold, and say what is left to fit."""

from collections.abc import Collection
from pathlib import Path

from rogeo.errors import RogeoError, listing
from rogeo.experiment.execution.footprint import CurrentCode
from rogeo.experiment.notices import Notices
from rogeo.experiment.plan import Plan, Variant
from rogeo.experiment.storage import folder
from rogeo.experiment.storage.records import RecordStore
from rogeo.experiment.task import Record
from rogeo.migrations.run_folder import refit_notice

EVERY_METHOD = "all"


def methods_to_refit(variants: list[Variant], names: Collection[str]) -> set[str]:
    """The names of the variants that ``--refit`` asks for."""
    by_variant = {variant.name: {EVERY_METHOD, *variant.names} for variant in variants}
    for name in names:
        if not any(name in known for known in by_variant.values()):
            families = listing(dict.fromkeys(variant.family for variant in variants))
            raise RogeoError(f"no method {name!r} to refit; choose {EVERY_METHOD} or {families}")
    return {variant for variant, known in by_variant.items() if known.intersection(names)}


def resume(
    plan: Plan, out: Path, refit: set[str], code: CurrentCode, notices: Notices
) -> dict[str, Record]:
    """The records in ``out`` that need no new fit, by their steps' keys."""
    if plan.extent != plan.whole:
        folder.require_nothing_lost(out, plan.extent)
    set_aside = folder.set_aside_other_format(out)
    store = RecordStore(out)
    for step in plan.steps:
        if step.method in refit:  # Otherwise a run that is stopped would resume with them.
            store.remove(step.key)

    records = {}
    changed = set[str]()
    for step in plan.steps:
        record = store.get(step.key)
        if record is None:
            continue
        outdated_by = code.changed(record["footprint"])
        if outdated_by:
            changed.update(outdated_by)
        else:
            records[step.key] = record

    if changed:
        notices.inform(f"Changed since its folds were stored: {listing(sorted(changed), 5)}.")
    notice = refit_notice(out, set_aside, has_resumed=bool(records))
    if notice:
        notices.alert(notice)
    n_stored = sum(step.key in records for step in plan.steps)
    notices.inform(f"{len(plan.steps) - n_stored:,} folds to fit, {n_stored:,} already stored.")
    return records
