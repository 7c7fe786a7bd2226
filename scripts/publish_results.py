"""Copy the finished runs in a folder into results/, and write their figures in its README."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

from PIL import Image
from result_tables import baselines, claims, nodes

import rogeo
from rogeo.runtime.files import write_atomically

RESULTS = Path(__file__).parents[1] / "results"
KEPT_WHOLE = ["table2"]
KEPT = [*KEPT_WHOLE, "sizes", "readings", "network", "choosers", "choosers-elsewhere"]
KEPT += ["noise", "baselines", "published"]
SEEDS = ["table2", "table2-seed1", "table2-seed2"]
READINGS = ["readings", "readings-seed1"]
BOTH_NETWORKS = "network+smooth-boundary"  # Runs whose names are joined so are read as one.
N_COLOURS = 128  # in a kept figure, which then takes a third of the space


def copy_runs(runs: Path, names: list[str]) -> None:
    for name in names:
        source, target = runs / name, RESULTS / name
        shutil.rmtree(target, ignore_errors=True)
        if name in KEPT_WHOLE:
            unwanted = shutil.ignore_patterns("records", ".lock", "version-*")
            shutil.copytree(source, target, ignore=unwanted)
            continue
        report = (source / "report.md").read_text("utf-8")
        kept = ["report.md", "run.json"]
        if name == "sizes":
            kept.append("tables/nodes-needed.csv")
        for path in [*kept, *re.findall(r"figures/[\w-]+\.png", report)]:
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            if path in kept:
                shutil.copy(source / path, target / path)
            else:
                figure = Image.open(source / path).convert("RGB").quantize(N_COLOURS)
                figure.save(target / path, optimize=True)


# Each table of the README: what writes it, and from which runs.
TABLES = {
    "self-sized": (claims.self_sized, [*SEEDS, "choosers-elsewhere"]),
    "estimates": (claims.estimates, [*SEEDS, "choosers-elsewhere"]),
    "distances": (claims.distances, READINGS),
    "claims": (claims.claims, READINGS),
    "noise": (claims.noise, ["noise"]),
    "by-size": (nodes.by_size, [BOTH_NETWORKS]),
    "gains-by-size": (nodes.gains_by_size, ["network", BOTH_NETWORKS]),
    "choosers": (nodes.choosers, ["choosers", "choosers-elsewhere"]),
    "baselines": (partial(baselines.standings, reference="Geometric"), ["baselines"]),
    "pairs": (baselines.pairs, ["baselines"]),
    "edges": (baselines.edges, ["baselines"]),
    "published": (baselines.published, ["published"]),
    "published-verdicts": (baselines.published_verdicts, ["published"]),
}


def main(folder: Path) -> None:
    """Publish whichever runs the folder has, and leave the other results as they are."""
    wanted = {name for _, needed in TABLES.values() for name in needed} | {*KEPT}
    runs = {}
    for name in wanted:
        parts = [folder / part for part in name.split("+")]
        if all(part.is_dir() for part in parts):
            runs[name] = rogeo.load_run(*parts)
    if failed := [name for name, run in runs.items() if len(run.failures)]:
        sys.exit(f"folds failed in {', '.join(failed)}; finish those runs first")
    kept = [name for name in KEPT if name in runs]
    for name in kept:  # again, in case the report's code is newer than the run
        runs[name].report(out=folder / name)
    tables = {
        name: write(*(runs[run] for run in needed))
        for name, (write, needed) in TABLES.items()
        if set(needed) <= runs.keys()
    }
    if "table2" in runs and (folder / "wide-lambda").is_dir():
        tables["grid"] = claims.wider_grid(runs["table2"], folder / "wide-lambda")
    if (folder / "learnt-rows.csv").is_file():
        tables["learnt-rows"] = nodes.learnt_rows(folder / "learnt-rows.csv")
    page = (RESULTS / "README.md").read_text("utf-8")
    for name, text in tables.items():
        before, _, after = re.split(f"<!-- /?{name} -->", page)
        page = f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}"
    copy_runs(folder, kept)
    write_atomically(RESULTS / "README.md", page)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
