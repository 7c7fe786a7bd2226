import re

from tests.support.processes import ROOT


def test_the_readmes_accuracies_are_those_in_the_results():
    quoted = set(re.findall(r"(\d\d\.\d)%", (ROOT / "README.md").read_text("utf-8")))
    summary = (ROOT / "results/README.md").read_text("utf-8")
    means = re.search(r"Mean of 12 .*", (ROOT / "results/table2/report.md").read_text("utf-8"))[0]
    assert quoted and quoted <= set(re.findall(r"\| +(\d\d\.\d) ", summary + means))


def test_the_results_stay_small():
    assert sum(path.stat().st_size for path in (ROOT / "results").rglob("*")) < 4_000_000
