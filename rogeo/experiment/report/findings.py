"""What a run shows, in a few sentences."""

from collections.abc import Iterator

import numpy as np

from rogeo.errors import counted, in_words, listing
from rogeo.evaluation.statistics import Comparison
from rogeo.experiment.report.pairing import Pair, members, sole_opponents
from rogeo.experiment.report.paper.opening import answers
from rogeo.experiment.report.study import Study, condition_clause, condition_text
from rogeo.experiment.report.summary import Summary
from rogeo.experiment.report.tables.bounds import REACHED, bound_counts
from rogeo.experiment.report.tables.conditions import change_from_mildest
from rogeo.experiment.report.tables.costs import saving_text
from rogeo.experiment.report.tables.scores import positive_classes

_MOST_NAMED = 6
_OFTEN = 0.25  # Something happens often if it does so in this share of the folds.


def title_of(summary: Summary) -> str:
    """The config's title, and which of its data sets and methods the report has, if not all."""
    manifest = summary.manifest
    parts = []
    whole = manifest.selected_from or manifest.whole
    held = manifest.extent
    if set(whole.datasets) - set(held.datasets):
        parts.append(in_words(held.datasets, _MOST_NAMED))
    if set(whole.methods) - set(held.methods):
        parts.append(in_words(list(summary.methods), _MOST_NAMED))
    return summary.config.title + (f" (only {'; '.join(parts)})" if parts else "")


def findings(studies: list[Study]) -> list[str]:
    """The findings as paragraphs, each at most a few lines long however large the run."""
    return [*opening_findings(studies), *further_findings(studies)]


def opening_findings(studies: list[Study]) -> list[str]:
    """What a reader must see first: what the run lacks, and any answer to the paper's question."""
    return [*_joined([_cautions(studies[0].mildest)]), *answers(studies[-1].mildest)]


def further_findings(studies: list[Study]) -> list[str]:
    study = studies[0]
    paragraphs = [[*_standing(study.mildest)]]
    if study.harshest is not study.mildest:
        paragraphs += [[*_standing(study.harshest)], [*_resistance(study)]]
    else:
        paragraphs += [[*_leader(other.mildest)] for other in studies[1:]]
        paragraphs.append([*_savings(study.mildest), *_deciding_bound(study.mildest)])
    return _joined(paragraphs)


def _joined(paragraphs: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(" ".join(sentences) for sentences in paragraphs if sentences))


def _cautions(summary: Summary) -> list[str]:
    manifest = summary.manifest
    sentences = []
    failures = manifest.failures
    if failures:
        methods = listing(dict.fromkeys(failure.method for failure in failures), 3)
        sentences.append(
            f"This run is incomplete: {counted(len(failures), 'fold')} failed ({methods})."
        )
    held = manifest.extent
    absent = [name for name in manifest.whole.datasets if name not in held.datasets]
    absent += [name for name in manifest.whole.methods if name not in held.methods]
    if absent:
        sentences.append(f"This is a part of a study, without {in_words(absent, 4)}.")
    lacking = [name for name in summary.datasets if any(n_lacking_a_class(summary, name))]
    if lacking:
        sentences.append(f"Some folds of {listing(lacking, 3)} lack a class.")
    return sentences


def n_lacking_a_class(summary: Summary, dataset: str) -> tuple[int, int]:
    """Count the folds that lack a class in their training rows, and in their test rows."""
    splits = summary.splits(dataset)
    n_classes = len(summary.datasets[dataset].labels)
    in_test = sum(len(np.unique(truth)) < n_classes for truth in splits["truth"])
    return int((splits["train_classes"] < n_classes).sum()), in_test


def _standing(summary: Summary) -> Iterator[str]:
    yield from _leader(summary)
    by_opponent: dict[str, dict[Pair, Comparison]] = {}
    for pair, result in summary.verdicts.items():
        by_opponent.setdefault(summary.opponent_text(pair), {})[pair] = result
    for opponent, results in by_opponent.items():
        yield f"Against {opponent}: {_verdicts_text(summary, results)}."


def _leader(summary: Summary) -> Iterator[str]:
    metric = summary.metric
    names = list(summary.datasets)
    means = summary.means().mean(skipna=False).dropna().round(10)
    means = means.sort_values(ascending=metric.direction < 0, kind="stable")
    if means.empty:
        yield f"No method has its {metric.title} on every data set."
        return

    def shown(value: float) -> str:
        return f"{value:.{summary.decimals}f}{'%' if metric.unit == '%' else ''}"

    place = f"On {names[0]}" if len(names) == 1 else f"On the mean of {len(names)} sets"
    place += condition_clause(summary.condition)
    leaders = means[means == means.iloc[0]]
    rest = means[means != means.iloc[0]]
    subject = in_words(list(leaders.index), 3) + (" has" if len(leaders) == 1 else " share")
    best = "the highest " if metric.direction > 0 else "the lowest "
    then = f", followed by {rest.index[0]} ({shown(rest.iloc[0])})" if len(rest) else ""
    if len(means) == 1:
        yield f"{place}, the {metric.title} of {means.index[0]} is {shown(means.iloc[0])}."
    else:
        yield f"{place}, {subject} {best}{metric.title} ({shown(means.iloc[0])}){then}."
    if len(names) == 1:
        yield from positive_classes(summary)
    if summary.is_plain_accuracy:
        majority = np.mean([100 * s.max() / s.sum() for s in map(summary.tested_sizes, names)])
        if means.iloc[0] < majority + 3 * summary.margin:
            yield f"Always naming the commonest class gives {shown(majority)}."


def _verdicts_text(summary: Summary, family: dict[Pair, Comparison]) -> str:
    wordings = {
        "better": "better",
        "equivalent": f"equivalent within {summary.margin_text}",
        "worse": "worse",
        "inconclusive": "not shown to differ, nor to be equivalent",
    }
    clauses = []
    sole = sole_opponents(summary.pairs)
    for verdict, wording in wordings.items():
        named = [
            f"{method} ({result.gain.mean:+z.{summary.decimals}f}"
            + (")" if method in sole else f" over{point.removeprefix(summary.reference)})")
            for (method, point), result in family.items()
            if result.verdict == verdict
        ]
        if named:
            clauses.append(
                f"{in_words(named, _MOST_NAMED)} {'are' if len(named) > 1 else 'is'} {wording}"
            )
    return "; ".join(clauses)


def _resistance(study: Study) -> Iterator[str]:
    base, last = study.mildest, study.harshest
    points = members(base.methods, base.reference)
    change = (last.means() - base.means())[points].to_numpy().mean()
    family = last.against(base.reference, list(base.datasets), change_from_mildest(study, last))
    averaged = " on average" if len(points) > 1 else ""
    if family:
        yield (
            f"From {condition_text(base.condition)} to {condition_text(last.condition)}, "
            f"{base.reference} changes by {change:+z.{base.decimals}f}{averaged}. "
            f"Against that change: {_verdicts_text(base, family)}."
        )


def _savings(summary: Summary) -> Iterator[str]:
    """Yield the costs of OGE's one rival, or of the first among ROGEs, if no answer gives them."""
    oges = summary.with_model("oge")
    roges = summary.with_model("roge")
    rivals = [name for name in summary.methods if name not in oges]
    if not oges or not rivals or answers(summary) or (len(rivals) > 1 and rivals != roges):
        return
    medians = summary.cost_ratios(rivals[0], oges[0]).median(skipna=False)
    size = medians["nodes"]
    noun = "nodes"
    if np.isnan(size):
        size = medians["model_bytes"]
        noun = "stored bytes"
    if not np.isnan(size + medians["refit_seconds"]):
        space = saving_text(size, f"{oges[0]}'s {noun}")
        seconds = saving_text(medians["refit_seconds"], f"{oges[0]}'s time")
        opening = "As medians, " if len(summary.datasets) > 1 else ""
        yield f"{opening}{rivals[0]} has {space}, and its refit takes {seconds}."


def _deciding_bound(summary: Summary) -> Iterator[str]:
    """Name the bound on a model's own choice that is reached most, if it is reached often."""
    rows = bound_counts(summary, summary.datasets)
    row = max(rows, key=lambda row: row["at_bound"] / row["folds"], default=None)
    if row and row["at_bound"] >= _OFTEN * row["folds"]:
        yield f"{row['method']} ended on our bound, {row['bound']}, in {REACHED.text(row)}."
