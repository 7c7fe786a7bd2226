"""`rogeo compare`: a run whose config is written for one table."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from joblib import cpu_count

from rogeo.errors import counted, listing
from rogeo.evaluation.date_order import in_date_order
from rogeo.evaluation.scorers import metric_named
from rogeo.experiment.commands.proposal import propose
from rogeo.experiment.config.schema import DatasetSpec, MetricName
from rogeo.experiment.finished_run import Run
from rogeo.experiment.inputs import load_for_compare
from rogeo.experiment.notices import Notices
from rogeo.experiment.plan import Plan, variants_of
from rogeo.experiment.runner import Runner
from rogeo.runtime.files import require_writable
from rogeo.tables.sources.files import table_name


def default_folder(table: Path) -> Path:
    return Path("runs", table_name(table))


def compare_on(
    asked: DatasetSpec,
    out: Path,
    *,
    may_order_by_date: bool,
    jobs: int | None,
    metric: MetricName | None,
    refit: Collection[str],
) -> Run:
    """Compare methods on a table. Unlike in a config, a date may order the folds unasked."""
    require_writable(out / "config.yaml")
    metric_named(metric or "accuracy")  # This refuses an unknown metric.
    spec, data, copies = load_for_compare(asked, out)
    if may_order_by_date:
        data = replace(data, dataset=in_date_order(data.dataset, fewest_folds=2))
        if spec.order is None and data.dataset.structure.order is not None:
            spec = spec.model_copy(update={"order": data.dataset.first_date})
    jobs = jobs or cpu_count()
    proposal = propose(spec, data, jobs, metric)
    plan = Plan.of(proposal.config, variants_of(proposal.config), [data])
    notices = Notices(verbose=True)
    for line in data.summary:
        notices.inform(line)
    cv, protocol = plan.splittings[0].cv, plan.splittings[0].protocol
    folds = f"{cv.folds} {protocol} folds, {counted(cv.repeats, 'repeat')}"
    lighter = ", lighter than usual as the table is large" if proposal.is_light else ""
    costs = listing(f"{name} {seconds:,.0f}" for name, seconds in proposal.seconds.items())
    notices.inform(
        f"Protocol: {'one fixed split' if spec.test else folds + lighter}. Estimated seconds on "
        f"one core: {costs}."
    )
    for name, reason in proposal.config.skipped.items():
        notices.inform(f"Skipping {name}: {reason}.")
    return Runner(plan=plan, notices=notices, jobs=jobs, copies=copies).run(out, refit)
