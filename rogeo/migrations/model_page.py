"""What a page may show of a model from a file before version 6, which did not decide that.

This alone is worked out when the page is asked for. It needs pandas and scikit-learn, which would
slow every `rogeo predict` if loading did it.
"""

from dataclasses import replace

import numpy as np

from rogeo.rows.crowds import FEWEST_ROWS
from rogeo.tables.dataset import GROUP, Dataset
from rogeo.tables.structure import Protocol
from rogeo.trained.contents import Shareable
from rogeo.trained.model import TrainedModel
from rogeo.trained.sharing import shareable_of, shown_figures, subject_columns


def shareable_of_named_rows(model: TrainedModel) -> Shareable:
    """What may be shown of a model whose file does not say, as far as the rows in it can tell."""
    named, estimate = model.named_rows, model.estimate_
    data = Dataset(
        schema=model.schema,
        values=named.values,
        classes=named.classes,
        labels=model.target_labels,
        rows=named.numbers,
        records=named.numbers,
    )
    had_subjects = (
        GROUP in model.schema.dropped.values()
        or any("--group" in doubt for doubt in model.doubts)
        or (estimate is not None and estimate.protocol == Protocol.GROUPED)
    )
    shareable = shareable_of(data, model.positive_class, held_out=None, estimate=None)
    if had_subjects:  # The file does not say which rows were whose.
        shareable = replace(shareable, values=[[] for _ in shareable.values])
    sizes = model.provenance.class_sizes
    if sizes is None:
        return shareable
    classes = [code for code, size in enumerate(sizes) if size >= FEWEST_ROWS]
    if estimate is None:
        return replace(shareable, classes=classes)
    shares = np.array(sizes) / sum(sizes)
    if estimate.positive_share is not None:
        is_positive = np.array(model.labels) == estimate.positive
        shares = np.where(is_positive, estimate.positive_share, 1 - estimate.positive_share)
    is_crowd = {
        label: code in classes and shares[code] * estimate.n_tested >= FEWEST_ROWS
        for code, label in enumerate(model.labels)
    }
    n_flagged = estimate.intervals.get("flagged", [0])[0] * estimate.n_tested
    figures = shown_figures(estimate, is_crowd, n_flagged >= FEWEST_ROWS)
    groups = [group for group in estimate.reliability or () if group[0] >= FEWEST_ROWS]
    if had_subjects or subject_columns(data) or not figures:
        groups = []
    return replace(shareable, classes=classes, figures=figures, reliability=groups)
