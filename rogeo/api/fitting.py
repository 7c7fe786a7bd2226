"""`rogeo fit`: train a named model on a table, and save it."""

from pathlib import Path
from typing import Any

from rogeo.errors import RogeoError
from rogeo.models.registry import MODELS
from rogeo.report.model.info import advice_on_missed_classes
from rogeo.runtime.cgroups import core_count
from rogeo.trained.classifier import TableClassifier
from rogeo.trained.file import require_replaceable


def fit_model(
    table: Path,
    target: str,
    test: Path | None,
    settings: dict[str, Any],
    out: Path,
    model: str,
    seed: int,
    balanced: bool,
    nodes: str | None,
    jobs: int | None,
) -> str:
    """Fit and save, and return the estimate and any advice. ``settings`` are reading options."""
    classifier = _classifier(model, seed, balanced, nodes)
    require_replaceable(out)
    fitted = TableClassifier(classifier, estimate=True, verbose=True, random_state=seed, **settings)
    fitted._n_jobs = jobs or core_count()
    fitted.fit(table, target, test).save(out)
    assert fitted.estimate_ is not None
    advice = list(advice_on_missed_classes(fitted.estimate_, model, balanced))
    if balanced and fitted.estimate_.is_better is False:
        advice.insert(
            0, "With --balanced that is usual, as it shifts the probabilities on purpose."
        )
    kept = fitted.classifier_.nodes_
    saved = f"Saved {out}: {len(kept):,} nodes, which hold {len(kept.ends):,} of the training rows."
    return "\n".join([str(fitted.estimate_), *advice, saved])


def _classifier(model: str, seed: int, balanced: bool, nodes: str | None) -> Any:
    if balanced and model != "geometric":
        raise RogeoError(f"{model} weighs all rows equally; --balanced needs --model geometric")
    params: dict[str, Any] = {} if model == "oge" else {"random_state": seed}
    if balanced:
        params["class_weight"] = "balanced"
    if nodes is not None:
        if model == "oge":
            raise RogeoError("OGE keeps every node; --nodes needs --model pairs, roge or geometric")
        is_count = nodes.isdecimal() and len(nodes) < 10 and int(nodes) > 0
        if not is_count and nodes.lower() != "auto":
            raise RogeoError(f"--nodes takes a count such as 128, or auto, not {nodes!r}")
        name = "max_nodes" if model == "geometric" else "n_nodes"
        params[name] = int(nodes) if is_count else "auto"
    return MODELS[model](**params)
