"""A report's account of how the methods were tested, and of what went wrong."""

from collections import Counter
from collections.abc import Iterator

from rogeo.documents.document import DATASET, METHOD, Paragraph, Table, number_column, text_column
from rogeo.errors import counted, in_words, listing
from rogeo.experiment.report.findings import n_lacking_a_class
from rogeo.experiment.report.paper.opening import cautioned
from rogeo.experiment.report.study import Study
from rogeo.experiment.report.summary import Summary
from rogeo.experiment.storage.manifest import DatasetEntry, Failure
from rogeo.tables.structure import Protocol

_SCALING = {
    "fold": "Features are scaled to [0, 1] on each fold's training rows.",
    "dataset": "Features are scaled to [0, 1] on each whole set, as the paper does.",
    "none": "Features are not scaled.",
}
_CONDITIONS = {
    "train_size": "A training size is a stratified sample of each fold's training rows.",
    "label_noise": "Label noise is the share of training rows whose class is changed at random.",
}


def protocol_blocks(study: Study) -> Iterator[Paragraph | Table]:
    summary = study.mildest
    protocols = dict[str, list[str]]()
    for name, data in summary.datasets.items():
        protocols.setdefault(_described(data), []).append(name)
    described = [f"{text} for {listing(names)}" for text, names in protocols.items()]
    folds = "; ".join(described if len(protocols) > 1 else protocols)
    yield Paragraph(
        f"{folds[0].upper()}{folds[1:]}, with the same folds for every method. "
        f"{_SCALING[summary.config.scaling]} {' '.join(_on_parameters(summary))}"
    )
    if study.conditions:
        shared = "Test rows are untouched, and every method gets the same rows and labels."
        yield Paragraph(" ".join([*(_CONDITIONS[name] for name in study.conditions), shared]))
    for name, data in summary.datasets.items():
        in_training, in_test = n_lacking_a_class(summary, name)
        if in_training:
            yield Paragraph(
                f"{name}: the training rows of {counted(in_training, 'fold')} lack a class, which "
                "every method then misses. With one class left, that class is the prediction."
            )
        if in_test:
            yield Paragraph(
                f"{name}: the test rows of {counted(in_test, 'fold')} lack a class. Such a fold's "
                "metrics use the classes that it has, and one that is undefined leaves it out."
            )
        if data.protocol != Protocol.STRATIFIED and summary.config.scaling == "dataset":
            yield Paragraph(
                f"{name}: scaling on the whole set shows training its test rows' range."
            )
    for method, reason in summary.config.skipped.items():
        yield Paragraph(f"Skipped {method}: {reason}.")
    failures = summary.manifest.failures
    if failures:
        counts = Counter((f.dataset, f.method, f.error) for f in failures)
        keys = ("dataset", "method", "cause", "folds")
        rows = [dict(zip(keys, (*case, count), strict=True)) for case, count in counts.items()]
        columns = [DATASET, METHOD, number_column("Folds", "folds"), text_column("Cause")]
        note = "A method with a failed fold has no figures for that set, and no mean across sets."
        yield Table("failures", "This run is incomplete: these folds failed", columns, rows, [note])


def _on_parameters(summary: Summary) -> Iterator[str]:
    """Say which parameters the config gives for each data set, and which sets get none."""
    by_set = {m.family: m.params_for for m in summary.methods.values() if m.params_for}
    if not by_set:
        yield "Every parameter is chosen from training rows alone."
        return
    told = [summary.methods[name].family for name in cautioned(summary)]
    untold = [family for family in by_set if family not in told]
    if untold:
        yield (
            f"The config gives {in_words(untold, 6)} parameters for each data set, which may have "
            "been chosen with test rows in sight."
        )
    yield "Every parameter that the config does not give is chosen from training rows alone."
    for family, params_for in by_set.items():
        lacking = [name for name in summary.datasets if name not in params_for]
        if lacking:
            yield (
                f"{family} has no entry in params_for on {in_words(lacking, 12)}, and gets its "
                "params there."
            )


def _described(data: DatasetEntry) -> str:
    cv = data.cv
    drawn = f"({cv.folds} folds, {counted(cv.repeats, 'repeat')}, seed {cv.seed})"
    match data.protocol:
        case Protocol.FIXED:
            return "one fixed split into training and test rows"
        case Protocol.GIVEN if data.fold:
            values = listing(map(repr, data.fold_names), 10)
            return (
                f"{cv.folds} folds that each test one value of {data.fold!r} (in order, {values})"
            )
        case Protocol.GIVEN:
            counts = f"{counted(cv.folds, 'fold')}, {counted(cv.repeats, 'repeat')}"
            return f"OpenML's published splits ({counts})"
        case Protocol.ORDERED:
            new = f", tested only on new values of {data.group!r}" if data.group else ""
            return f"{cv.folds} folds that each train on earlier values of {data.order!r}{new}"
        case Protocol.GROUPED:
            return f"cross-validation that keeps each {data.group!r} on one side {drawn}"
    return f"stratified cross-validation {drawn}"


def failure_log(failures: list[Failure]) -> str:
    """The text of `failures.log`: each distinct traceback once, under the folds that had it."""
    places: dict[tuple[str, str], list[str]] = {}
    for failure in failures:
        place = ", ".join(f"{k} {v}" for k, v in failure.place.items())
        places.setdefault((failure.error, failure.traceback), []).append(place)
    entries = ["\n".join([*folds, "", error, trace]) for (error, trace), folds in places.items()]
    return f"\n{'-' * 80}\n".join(entries)
