"""Runs the `openml` client: ``python openml_child.py SERVER FOLDER PATIENCE ID...``.

It is a process of its own because the client is slow to import, keeps global settings, and cannot
be interrupted from a thread. Each id leaves ``FOLDER/ID.arff`` and then ``FOLDER/ID.json``.
PATIENCE is how many seconds of silence make a stall.
"""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from functools import partialmethod
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

import requests

Result = TypeVar("Result")
_FIRST_PAUSE = 0.5
_DATABASE_IS_BUSY = "<oml:code>107</oml:code>"


class Busy(Exception):
    """The server is busy, so asking again later may work."""

    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"the server is busy (HTTP {response.status_code})")
        asked = response.headers.get("Retry-After", "")
        self.pause = int(asked) if asked.isdecimal() else 0


def raise_if_busy(response: requests.Response, **_: Any) -> None:
    status = response.status_code
    if status == 429 or status >= 500 or (status >= 400 and _DATABASE_IS_BUSY in response.text):
        raise Busy(response)


def with_retries(request: Callable[[], Result], patience: float) -> Result:
    """Retry while the server is busy, with pauses that double, for up to half of ``patience``."""
    pause, paused = _FIRST_PAUSE, 0.0
    while True:
        try:
            return request()
        except Busy as busy:
            pause = max(pause, busy.pause)
            if (paused := paused + pause) > patience / 2:
                raise
            time.sleep(pause)
            pause *= 2


def download(data_id: int, folder: Path, patience: float) -> dict[str, Any]:
    import openml

    dataset = with_retries(lambda: openml.datasets.get_dataset(data_id), patience)
    # Not by the client, which shows no progress and checks the md5 of the text as re-encoded.
    checksum = with_retries(lambda: save(str(dataset.url), folder / f"{data_id}.arff"), patience)
    if dataset.md5_checksum and checksum != dataset.md5_checksum.lower():
        return {"error": "the download has a wrong checksum"}
    # The client keeps the description, but does not pass its status on.
    description = Path(openml.config.get_cache_directory(), f"datasets/{data_id}/description.xml")
    return {
        "target": dataset.default_target_attribute,
        "ignore": [*(dataset.ignore_attribute or []), *filter(None, [dataset.row_id_attribute])],
        "status": ElementTree.fromstring(description.read_text("utf-8")).findtext("{*}status"),
    }


def save(url: str, path: Path) -> str:
    """Download a file, and return its md5."""
    checksum = hashlib.md5(usedforsecurity=False)
    with requests.get(url, stream=True) as response, path.open("wb", buffering=0) as file:
        response.raise_for_status()
        for chunk in response.iter_content(2**13):
            checksum.update(chunk)
            file.write(chunk)
    return checksum.hexdigest()


def cause_of(error: Exception, patience: float) -> str:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no answer in {patience:g} s"
    if isinstance(error, requests.ConnectionError):
        return "cannot connect"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut short"
    if isinstance(error, KeyError) or "Expat" in type(error).__name__:
        return "the reply is not an OpenML description"
    return " ".join(str(error).split())[:200]


def main(server: str, folder: Path, patience: float, ids: list[int]) -> None:
    import openml

    openml.config.server = server
    openml.config.apikey = ""
    openml.config.set_retry_policy("human", 1)
    # The client sets no time-out of its own, and loses the status of a refusal.
    request = requests.Session.request
    watched = partialmethod(request, timeout=patience, hooks={"response": raise_if_busy})
    requests.Session.request = watched  # type: ignore[method-assign,assignment]
    wasted, result = 0.0, {}
    for data_id in ids:
        # Once failures have used up the patience, the remaining ids share the last one's cause.
        if wasted < patience / 2:
            started = time.monotonic()
            try:
                result = download(data_id, folder, patience)
            except Exception as error:  # the client raises many unrelated types
                result = {"error": cause_of(error, patience)}
                wasted += time.monotonic() - started
        (folder / "part").write_text(json.dumps(result))
        (folder / "part").replace(folder / f"{data_id}.json")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), [int(text) for text in sys.argv[4:]])
