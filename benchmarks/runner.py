"""The runner's own costs: a whole reproduction, a stored rerun, two workers, and many folds."""

import io
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from benchmarks.tools import medians, run, targets
from rogeo.cli.main import invoke

TRIVIAL = """
datasets: [hab]
cv: {{folds: 10, repeats: {repeats}}}
timed_folds: 0
methods: {{Majority: sklearn.dummy.DummyClassifier}}
"""


def cost_of_a_fold(folder: Path) -> list[float]:
    """Milliseconds at 500 and 5,000 folds. In this process, as start-up varies by more."""

    def fresh_run(repeats: int) -> None:
        (folder / "trivial.yaml").write_text(TRIVIAL.format(repeats=repeats))
        arguments = ["run", str(folder / "trivial.yaml"), "--jobs", "1", "--source", "bundled"]
        with redirect_stdout(io.StringIO()):
            if invoke([*arguments, "--out", tempfile.mkdtemp(dir=folder)]):
                raise SystemExit("the trivial run failed")

    taken = medians({repeats: partial(fresh_run, repeats) for repeats in (1, 50, 500)}, repeats=3)
    return [1e3 * (taken[repeats] - taken[1]) / (10 * (repeats - 1)) for repeats in (50, 500)]


def measure() -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run("quick", folder / "warm", 1)
        first, peak = run("table2", folder / "two", 2)
        again, alone = run("table2", folder / "two", 2)[0], run("table2", folder / "one", 1)[0]
        few, many = cost_of_a_fold(folder)
    return [
        targets(
            (
                "table2 on 2 workers",
                "120 s, 2 GiB",
                f"{first:.0f} s, {peak:.2f} GiB",
                first <= 120 and peak < 2,
            ),
            (
                "A stored rerun's share of that time",
                "0.1",
                f"{again / first:.3f}",
                again < first / 10,
            ),
            ("Speed-up of 2 workers over 1", "1.6", f"{alone / first:.2f}", alone / first >= 1.6),
            (
                "Cost a fold at 500 and 5,000 folds",
                "no growth (10% for noise)",
                f"{few:.1f} and {many:.1f} ms",
                many <= 1.1 * few,
            ),
        )
    ]
