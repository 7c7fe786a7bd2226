"""Download from OpenML, and keep what was downloaded."""

import io
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from rogeo.errors import RogeoError
from rogeo.runtime.files import parse_versioned, sha256, write_atomically
from rogeo.runtime.progress import progress
from rogeo.runtime.text import decode
from rogeo.tables.sources.source import Source
from rogeo.tables.sources.text.arff import arff_source

Reply = dict[str, Any]  # `openml_child` gives this, with the text of any file under "arff".
Parsed = TypeVar("Parsed")

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
FORMAT, VERSION = "rogeo OpenML download", 1
_KIND_WORDS = {"data": "OpenML id", "splits": "the splits of OpenML task"}
_BESIDE = ("status", "title")  # These are optional, so they are kept outside "download".
# An id from a config gets a long wait, since it has no bundled copy to fall back on.
STALL_SECONDS = 60


@dataclass(frozen=True)
class Download:
    arff: str
    target: str | None
    ignore: list[str]  # OpenML marks these columns as not being features.
    status: str | None = None
    title: str | None = None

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
    names = {data_id: f"data-{data_id}" for data_id in ids}
    replies = _ask(list(names.values()), server, patience, deadline)
    return {data_id: _parsed(replies[name], _whole_download) for data_id, name in names.items()}


def _ask(names: list[str], server: str, patience: float, deadline: float) -> dict[str, Reply]:
    with tempfile.TemporaryDirectory() as scratch:
        # Each download gets a new cache, as the client verifies no old one and home may be
        # read-only.
        folders = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OPENML_CACHE_DIR")
        settings = {
            **os.environ,
            **dict.fromkeys(folders, scratch),
            "OPENML_SKIP_PARQUET": "true",
            # A new HOME would hide the user's own packages.
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        child = str(Path(__file__).with_name("openml_child.py"))
        command = [sys.executable, "-P", child, server, scratch, str(patience), *names]
        unfinished = _run_client(command, settings, Path(scratch), deadline)
        return {name: _reply(Path(scratch, f"{name}.json"), unfinished) for name in names}


def _run_client(command: list[str], settings: dict[str, str], folder: Path, deadline: float) -> str:
    """Run the client's process, and return the reason for any name that it left unfinished."""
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
                if not (folder / "ready").exists():  # A slow import is not the server's fault.
                    started = time.monotonic()
                show(sum(path.stat().st_size for path in folder.glob("*.arff")) / 1e6)
            return f"not finished in {deadline:.0f} s"
        finally:
            client.kill()


def _reply(path: Path, unfinished: str) -> Reply:
    reply = json.loads(path.read_text()) if path.exists() else {"error": unfinished}
    file = path.with_suffix(".arff")
    if "error" not in reply and file.exists():
        try:
            reply["arff"] = decode(file.read_bytes(), "the download")
        except RogeoError as error:
            return {"error": str(error)}
    return reply


def _parsed(reply: Reply, parse: Callable[[Reply], Parsed]) -> Parsed | str:
    """What ``parse`` makes of a reply, or the reason that there is nothing to use."""
    try:
        return reply["error"] if "error" in reply else parse(reply)
    except RogeoError as error:
        return str(error)


def _download(reply: Reply) -> Download:
    found = Download(**reply)
    found.source("the download")  # This refuses a file that is not ARFF at all.
    return found


def _whole_download(reply: Reply) -> Download:
    """Check a download that has no stated checksum, by reading all of it.

    Nothing less would show a login page or half a row.
    """
    found = Download(**reply)
    source = found.source("the download")
    for _ in source.batches(source.columns, []):
        pass
    return found


def download_path(number: int | str, data_dir: Path, kind: str = "data") -> Path:
    name = number if kind == "data" else f"{kind}-{number}"
    return data_dir / f"openml-{name}-{sha256(server_url())[:8]}.json"


def download_once(data_id: int, data_dir: Path) -> Download:
    return ask_once("data", data_id, data_dir, _whole_download, parse_kept=_download)


def ask_once(
    kind: str,
    number: int | str,
    data_dir: Path,
    parse: Callable[[Reply], Parsed],
    *,
    parse_kept: Callable[[Reply], Parsed] | None = None,
    may_change: Callable[[Reply], bool] = lambda reply: False,
) -> Parsed:
    """Download one thing, or reuse the kept copy, as OpenML never changes an id's content.

    A reply that ``parse`` refuses is never kept, and such a copy is downloaded again.
    ``parse_kept`` is a quicker check for a copy. A copy that ``may_change`` serves only if asking
    again fails.
    """
    path = download_path(number, data_dir, kind)
    name = f"{kind}-{number}"
    earlier: Parsed | str = "no copy"
    if path.exists():
        kept = parse_versioned(path.read_bytes(), FORMAT, VERSION, path)
        reply = kept["download"] | {key: kept[key] for key in _BESIDE if key in kept}
        earlier = _parsed(reply, parse_kept or parse)
        if not isinstance(earlier, str) and not may_change(reply):
            return earlier
    reply = _ask([name], server_url(), STALL_SECONDS, math.inf)[name]
    result = _parsed(reply, parse)
    if isinstance(result, str):
        if not isinstance(earlier, str):
            return earlier
        what = _KIND_WORDS.get(kind, f"OpenML {kind}")
        raise RogeoError(
            f"cannot download {what} {number} from {server_url()}: {result}; check the id and "
            "the network, try again later, or give the data as a file"
        )
    about = {key: reply.pop(key) for key in _BESIDE if key in reply}
    write_atomically(
        path, json.dumps({"format": FORMAT, "version": VERSION, "download": reply} | about)
    )
    return result
