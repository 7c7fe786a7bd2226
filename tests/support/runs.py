"""Finished runs whose records are rewritten, so that a test knows what a report must say."""

from rogeo.experiment.finished_run import Run
from rogeo.experiment.notices import Notices
from rogeo.experiment.storage.results import Results


def with_errors(run, n_wrong):
    """The run with ``n_wrong(record)`` wrong predictions in each fold of two classes."""
    results = run._results
    records = results.table.to_pylist()
    for record in records:
        count = n_wrong(record)
        record["predicted"] = [label ^ (row < count) for row, label in enumerate(record["truth"])]
    return Run(Results.of(results.manifest, records), Notices(False))


def words(printed):
    """Text as one line, however it was wrapped."""
    return " ".join(str(printed).split())
