"""Download data sets from OpenML."""

import io
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rogeo.errors import RogeoError
from rogeo.runtime.files import parse_versioned, sha256, write_atomically
from rogeo.runtime.progress import progress
from rogeo.runtime.text import decode
from rogeo.tables.sources.source import Source
from rogeo.tables.sources.text.arff import arff_source

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
FORMAT, VERSION = "rogeo OpenML download", 1
STALL_SECONDS = 60  # for a config's id, which has no bundled copy to fall back on


@dataclass(frozen=True)
class Download:
    arff: str
    target: str | None
    ignore: list[str]  # columns that OpenML marks as no features
    status: str | None = None

    @property
    def is_deactivated(self) -> bool:
        return self.status == "deactivated"

    def source(self, name: str) -> Source:
        content = self.arff.encode()
        return arff_source(lambda: io.BytesIO(content), name, "utf-8")


def server_url(server: str | None = None) -> str:
    url = (server or os.environ.get("ROGEO_OPENML_SERVER") or DEFAULT_SERVER).rstrip("/")
    if not url.startswith(("http://", "https://")):
        raise RogeoError(f"the OpenML server must be an http:// or https:// URL, not {url!r}")
    return url


def download(
    ids: Iterable[int], server: str, patience: float, deadline: float = math.inf
) -> dict[int, Download | str]:
    """Download each id, and map it to its `Download` or to the reason that it failed.

    ``patience`` bounds a silence, and ``deadline`` a server that only trickles, in seconds.
    """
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
        command = [sys.executable, "-P", child, server, scratch, *map(str, [patience, *wanted])]
        unfinished = _run_client(command, settings, Path(scratch), deadline)
        return {data_id: _result(Path(scratch), data_id, unfinished) for data_id in wanted}


def _run_client(command: list[str], settings: dict[str, str], folder: Path, deadline: float) -> str:
    """Run the client's process, and return the reason for any id that it left unfinished."""
    started = time.monotonic()
    with (
        subprocess.Popen(
            command, env=settings, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as client,
        progress("Downloading from OpenML, MB so far", None) as show,
    ):
        try:
            while time.monotonic() - started < deadline:
                with suppress(subprocess.TimeoutExpired):
                    said = client.communicate(timeout=0.25)[1].decode(errors="replace")
                    last_words = said.strip().rpartition("\n")[2]
                    return f"the openml client stopped: {last_words}"
                show(sum(path.stat().st_size for path in folder.glob("*.arff")) / 1e6)
            return f"not finished in {deadline:.0f} s"
        finally:
            client.kill()


def _result(folder: Path, data_id: int, unfinished: str) -> Download | str:
    path = folder / f"{data_id}.json"
    result = json.loads(path.read_text()) if path.exists() else {"error": unfinished}
    if "error" in result:
        return result["error"]
    try:
        found = Download(decode(path.with_suffix(".arff").read_bytes(), "the download"), **result)
        # With no checksum stated, only reading it shows a login page or half a row.
        source = found.source("the download")
        for _ in source.batches(source.columns, []):
            pass
    except RogeoError as error:
        return str(error)
    return found


def download_path(data_id: int, data_dir: Path) -> Path:
    return data_dir / f"openml-{data_id}-{sha256(server_url())[:8]}.json"


def download_once(data_id: int, data_dir: Path) -> Download:
    """Download an id, or reuse the kept copy, as OpenML never changes an id's content."""
    path = download_path(data_id, data_dir)
    if path.exists():
        kept = parse_versioned(path.read_bytes(), FORMAT, VERSION, path)
        with suppress(RogeoError):  # a copy that is no ARFF at all is downloaded again
            earlier = Download(**kept["download"], status=kept.get("status"))
            earlier.source(str(path))
            return earlier
    result = download([data_id], server_url(), STALL_SECONDS)[data_id]
    if isinstance(result, str):
        raise RogeoError(
            f"cannot download OpenML id {data_id} from {server_url()}: {result}; check the id and "
            "the network, try again later, or give the data as a file"
        )
    content = {"arff": result.arff, "target": result.target, "ignore": result.ignore}
    kept = {"format": FORMAT, "version": VERSION, "download": content, "status": result.status}
    write_atomically(path, json.dumps(kept))
    return result
