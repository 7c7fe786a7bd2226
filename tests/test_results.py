import re

from tests.support.processes import ROOT


def test_the_readmes_accuracies_are_those_in_the_results():
    quoted = set(re.findall(r"(\d\d\.\d)%", (ROOT / "README.md").read_text("utf-8")))
    summary = (ROOT / "results/README.md").read_text("utf-8")
    means = re.search(r"Mean of 12 .*", (ROOT / "results/table2/report.md").read_text("utf-8"))[0]
    assert quoted and quoted <= set(re.findall(r"\| +(\d\d\.\d) ", summary + means))


def test_the_readmes_comparison_with_boosting_is_the_benchmarks():
    quoted = re.findall(r"(\d\d\.\d) / (0\.\d{3})", (ROOT / "README.md").read_text("utf-8"))
    line = r"\| (?:Develop|Confirm|Large) +\| +(?:Ensemble|CatBoost|LightGBM) \| +(\S+) \| +(\S+) "
    measured = re.findall(line, (ROOT / "docs/benchmarks.md").read_text("utf-8"))
    assert len(quoted) == 9
    for (accuracy, log_loss), found in zip(quoted, measured, strict=True):
        assert abs(float(accuracy) - float(found[0])) < 0.051 and log_loss == found[1]


def test_the_results_stay_small():
    assert sum(path.stat().st_size for path in (ROOT / "results").rglob("*")) < 4_000_000
