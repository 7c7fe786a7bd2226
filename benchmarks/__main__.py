"""Run the benchmarks, all or those named, and rewrite their figures in docs/benchmarks.md."""

import os
import re
import sys
from importlib import import_module

from benchmarks.tools import DOCS
from rogeo.experiment.storage.provenance import machine, software
from rogeo.runtime.files import write_atomically

SECTIONS = (
    "rivals",
    "ensemble_speed",
    "explanations",
    "decisions",
    "alarms",
    "seen_rows",
    "search",
    "spatial",
    "fits",
    "costs",
    "choosers",
    "scale",
    "tables",
    "runner",
    "start_up",
    "ablation",
)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"unknown benchmark {unknown.pop()}; choose from {', '.join(SECTIONS)}")
    os.environ["ROGEO_PROGRESS"] = "0"
    page = DOCS / "benchmarks.md"
    versions = ", ".join(f"{name} {version}" for name, version in software().items())
    for name in names or SECTIONS:
        parts = import_module(f"benchmarks.{name}").measure()
        text = "\n\n".join([*parts, f"<sub>{machine()}; {versions}.</sub>"])
        print(f"## {name}\n\n{text}\n", flush=True)
        before, _, after = re.split(f"<!-- /?{name} -->", page.read_text("utf-8"))
        write_atomically(page, f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}")


if __name__ == "__main__":
    main(sys.argv[1:])
