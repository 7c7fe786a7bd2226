import sys
from pathlib import Path

import pytest

from rogeo.runtime import limits
from rogeo.runtime.limits import memory_limit

VERSION_2 = {
    "self": "0::/queue/job/step",
    "queue/job/memory.max": "4000",
    "queue/job/memory.current": "3800",
    "queue/job/memory.stat": "anon 3400\nactive_file 100\ninactive_file 300",
    "queue/job/step/memory.max": "max",
    "queue/job/step/memory.current": "10",
    "queue/other/memory.max": "1",
}
VERSION_1 = {
    "self": "5:memory:/job/step\n4:cpu,cpuacct:/job\n1:name=systemd:/",
    "memory/job/memory.limit_in_bytes": "4000",
    "memory/job/memory.usage_in_bytes": "3800",
    "memory/job/memory.stat": "inactive_file 1\ntotal_inactive_file 300",
}


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2, {}])
def test_the_limits_of_every_group_above_this_process_count(files, monkeypatch):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(limits, "_MEMBERSHIP", Path("self"))
    monkeypatch.setattr(limits, "_MOUNT", Path())
    assert list(limits._left_under_cgroups()) == ([500] if files else [])
    if files and sys.platform == "linux":
        monkeypatch.delenv("ROGEO_MAX_MEMORY_GB", raising=False)
        assert memory_limit() == 400
