"""Download data sets from OpenML, with a deadline."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from rogeo.errors import RogeoError
from rogeo.runtime.files import parse_versioned, sha256, write_atomically

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
FORMAT, VERSION = "rogeo OpenML download", 1


@dataclass(frozen=True)
class Download:
    arff: str
    target: str | None
    ignore: list[str]  # columns that OpenML marks as no features


def server_url(server: str | None = None) -> str:
    url = (server or os.environ.get("ROGEO_OPENML_SERVER") or DEFAULT_SERVER).rstrip("/")
    if not url.startswith(("http://", "https://")):
        raise RogeoError(f"the OpenML server must be an http:// or https:// URL, not {url!r}")
    return url


def download(ids: Iterable[int], server: str, deadline: float) -> dict[int, Download | str]:
    """Each id's download, or why it failed. ``deadline`` bounds a server that only trickles."""
    wanted = list(dict.fromkeys(ids))
    with tempfile.TemporaryDirectory() as scratch:
        # A new cache each time: the client does not verify an old one, and home may be read-only.
        folders = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OPENML_CACHE_DIR")
        settings = {
            **os.environ,
            **dict.fromkeys(folders, scratch),
            "OPENML_SKIP_PARQUET": "true",
            "PYTHONPATH": os.pathsep.join(sys.path),  # a new HOME would hide user-wide packages
        }
        child = str(Path(__file__).with_name("openml_child.py"))
        command = [sys.executable, "-P", child, server, scratch, *map(str, wanted)]
        try:
            ended = subprocess.run(command, env=settings, capture_output=True, timeout=deadline)
            last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            unfinished = f"the openml client stopped: {last_words}"
        except subprocess.TimeoutExpired:
            unfinished = f"not finished in {deadline:.0f} s"
        results: dict[int, Download | str] = {}
        for data_id in wanted:
            path = Path(scratch, f"{data_id}.json")
            result = json.loads(path.read_text()) if path.exists() else {"error": unfinished}
            results[data_id] = result["error"] if "error" in result else Download(**result)
    return results


def download_path(data_id: int, data_dir: Path) -> Path:
    return data_dir / f"openml-{data_id}-{sha256(server_url())[:8]}.json"


def download_once(data_id: int, data_dir: Path) -> Download:
    """OpenML never changes an id's content, so a kept copy lets a run resume offline."""
    path = download_path(data_id, data_dir)
    if path.exists():
        return Download(**parse_versioned(path.read_bytes(), FORMAT, VERSION, path)["download"])
    result = download([data_id], server_url(), deadline=600)[data_id]
    if isinstance(result, str):
        raise RogeoError(
            f"cannot download OpenML id {data_id} from {server_url()}: {result}; check the id and "
            "the network, or give the data as a file"
        )
    kept = {"format": FORMAT, "version": VERSION, "download": asdict(result)}
    write_atomically(path, json.dumps(kept))
    return result
