"""Run a config: fit only the folds that the store lacks, and gather all into a `Run`."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rogeo.experiment.config import Config
from rogeo.experiment.fold import Record
from rogeo.experiment.inputs import InputData
from rogeo.experiment.plan import Step, Variant, steps_of, variants_of
from rogeo.experiment.provenance import software
from rogeo.experiment.results import Run
from rogeo.experiment.store import RecordStore
from rogeo.experiment.workers import run_locally, run_on_cluster
from rogeo.runtime.progress import progress


@dataclass(frozen=True)
class Experiment:
    """Making one checks the whole config, so no mistake is left for the fitting to find."""

    config: Config
    inputs: list[InputData]
    variants: list[Variant]
    steps: list[Step]

    @classmethod
    def of(cls, config: Config, inputs: list[InputData]) -> "Experiment":
        variants = variants_of(config)
        return cls(config, inputs, variants, list(steps_of(config, inputs, variants)))

    def with_paths(self, convert: Callable[[Path], str]) -> "Experiment":
        """The same experiment, with its config's paths as seen from another folder."""
        config = self.config.model_copy(deep=True)
        for spec in config.datasets:
            if spec.path is not None:
                spec.name, spec.path = spec.label, convert(Path(spec.path))
        return replace(self, config=config)

    def stored(self, store: RecordStore) -> dict[str, Record]:
        return {step.key: record for step in self.steps if (record := store.get(step.key))}

    def run(
        self, store: RecordStore, stored: dict[str, Record], jobs: int, scheduler: str | None = None
    ) -> Run:
        datasets = [
            data.describe() | {"cv": (spec.cv or self.config.cv).model_dump()}
            for spec, data in zip(self.config.datasets, self.inputs, strict=True)
        ]
        records = dict(stored)
        if missing := list({s.key: s for s in self.steps if s.key not in records}.values()):
            results = (
                run_on_cluster(missing, scheduler) if scheduler else run_locally(missing, jobs)
            )
            with closing(results), progress("Fitting folds", len(missing), delay=0) as show:
                show(0)
                for done, (step, record) in enumerate(results, 1):
                    if "error" not in record:
                        store.put(step.key, record)
                    records[step.key] = record
                    show(done)
        return self._gather(records, datasets)

    def _gather(self, records: dict[str, Record], datasets: list[dict[str, Any]]) -> Run:
        rows = [
            {"dataset": s.dataset, "method": s.method, "repeat": s.repeat, "fold": s.fold}
            | records[s.key]
            for s in self.steps
        ]
        manifest = {
            "config": self.config.resolved(),
            "datasets": datasets,
            "methods": [variant.describe() for variant in self.variants],
            "failures": [row for row in rows if "error" in row],
            "software": software(),
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        return Run.of(manifest, [row for row in rows if "error" not in row])
