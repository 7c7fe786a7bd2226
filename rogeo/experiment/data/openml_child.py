"""Runs the `openml` client: ``python openml_child.py SERVER FOLDER PATIENCE NAME...``.

It is a process of its own because the client is slow to import, keeps global settings, and cannot
be interrupted from a thread. A name is a kind and an id or a suite's alias, such as data-43.
Each leaves ``FOLDER/NAME.json``, after any ``FOLDER/NAME.arff``. ``FOLDER/ready`` says that the
first request is about to go. PATIENCE is how many seconds of silence make a stall.
"""

import hashlib
import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partialmethod
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

import requests

Result = TypeVar("Result")
_FIRST_PAUSE = 0.5
_CLASSIFICATION = 1  # This is OpenML's id for that type of task.
_DEPRECATED_TASK = "153"
_DATABASE_IS_BUSY = "<oml:code>107</oml:code>"
# In place of a file, and with the status 200, OpenML sends these words. ARFF starts with % or @.
_DATABASE_IS_DOWN = re.compile(rb"[^%@]*Database connection error")


class Busy(Exception):
    """The server is busy, so asking again later may work."""

    def __init__(self, sign: str, asked_pause: str = "") -> None:
        super().__init__(f"the server is busy ({sign})")
        self.pause = int(asked_pause) if asked_pause.isdecimal() else 0


def check_status(response: requests.Response, **_: Any) -> None:
    """Raise for any refusal but OpenML's own, whose XML the caller reads."""
    if response.ok:
        return
    status = response.status_code
    if status == 429 or status >= 500 or _DATABASE_IS_BUSY in response.text:
        raise Busy(f"HTTP {status}", response.headers.get("Retry-After", ""))
    if "<oml:error" not in response.text:
        raise RuntimeError(f"the server or a proxy answered HTTP {status} {response.reason}")


def was_dropped(error: object) -> bool:
    """Whether a connection was made and then lost. One that is refused is not worth a retry."""
    if isinstance(error, ConnectionResetError | requests.exceptions.ChunkedEncodingError):
        return True
    # requests and urllib3 each pass the error that they wrap as an argument.
    return isinstance(error, Exception) and any(map(was_dropped, error.args))


def with_retries(request: Callable[[], Result], patience: float) -> Result:
    """Retry a passing failure, with pauses that double, for up to half of ``patience``."""
    pause, paused = _FIRST_PAUSE, 0.0
    while True:
        try:
            return request()
        except Exception as error:
            if isinstance(error, Busy):
                pause = max(pause, error.pause)
            elif not was_dropped(error):
                raise
            paused += pause
            if paused > patience / 2:
                raise
        time.sleep(pause)
        pause *= 2


@dataclass
class Server:
    """Each kind of request. It takes an id and the path for any file, and returns plain data."""

    url: str
    patience: float

    @cached_property
    def client(self) -> Any:
        import openml

        openml.config.server = self.url
        openml.config.apikey = ""
        openml.config.set_retry_policy("human", 1)
        return openml

    def data(self, number: int, path: Path) -> dict[str, Any]:
        dataset = with_retries(lambda: self.client.datasets.get_dataset(number), self.patience)
        # The client's own download shows no progress, and checks the md5 of re-encoded text.
        checksum = with_retries(lambda: save(str(dataset.url), path), self.patience)
        if dataset.md5_checksum and checksum != dataset.md5_checksum.lower():
            return {"error": "the download has a wrong checksum"}
        # The client keeps the description, but does not pass its status on.
        kept = Path(self.client.config.get_cache_directory(), f"datasets/{number}/description.xml")
        return {
            "target": dataset.default_target_attribute,
            "ignore": [
                *(dataset.ignore_attribute or []),
                *filter(None, [dataset.row_id_attribute]),
            ],
            "status": ElementTree.fromstring(kept.read_text("utf-8")).findtext("{*}status"),
            "title": dataset.name,
        }

    def task(self, number: int, path: Path) -> dict[str, Any]:
        # The client's own call also fetches the data, and cannot describe every type of task.
        reply = with_retries(lambda: requests.get(f"{self.url}/task/{number}"), self.patience)
        fields = {
            element.tag.rpartition("}")[2]: (element.text or "").strip()
            for element in ElementTree.fromstring(reply.content).iter()
        }
        if not reply.ok and fields.get("code") == _DEPRECATED_TASK:
            return {"kind": None}
        if not reply.ok:
            return {"error": fields.get("message") or f"HTTP {reply.status_code}"}
        if int(fields["task_type_id"]) != _CLASSIFICATION:
            return {"kind": fields["task_type"]}
        return {
            "kind": fields["task_type"],
            "data_id": int(fields["data_set_id"]),
            "target": fields["target_feature"],
            "splits_url": fields["data_splits_url"],
        }

    def splits(self, number: int, path: Path) -> dict[str, Any]:
        task = self.task(number, path)
        if "error" in task:
            return task
        with_retries(lambda: save(task["splits_url"], path), self.patience)
        return {}

    def suite(self, number: int | str, path: Path) -> dict[str, Any]:
        suite = with_retries(lambda: self.client.study.get_suite(number), self.patience)
        return {"tasks": suite.tasks or [], "status": suite.status}


def save(url: str, path: Path) -> str:
    """Download a file, and return its md5."""
    checksum = hashlib.md5(usedforsecurity=False)
    with requests.get(url, stream=True) as response, path.open("wb", buffering=0) as file:
        response.raise_for_status()
        for chunk in response.iter_content(2**13):
            if not file.tell() and _DATABASE_IS_DOWN.match(chunk):
                raise Busy("its database is down")
            checksum.update(chunk)
            file.write(chunk)
    return checksum.hexdigest()


def cause_of(error: Exception, patience: float) -> str:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no answer in {patience:g} s"
    if was_dropped(error):
        return "the download was cut short"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate is not trusted; name your network's own in REQUESTS_CA_BUNDLE"
    if isinstance(error, requests.ConnectionError):
        return "cannot connect"
    if isinstance(error, KeyError | ElementTree.ParseError) or "Expat" in type(error).__name__:
        return "the reply is not an OpenML description"
    return " ".join(str(error).split())[:200]


def main(url: str, folder: Path, patience: float, names: list[str]) -> None:
    # The client sets no time-out of its own, and loses the status of a refusal.
    request = requests.Session.request
    watched = partialmethod(request, timeout=patience, hooks={"response": check_status})
    requests.Session.request = watched  # type: ignore[method-assign,assignment]
    server = Server(url, patience)
    wasted = 0.0
    result = {}
    # The import is done first, so that its time is not blamed on the server.
    if any(name.startswith(("data-", "suite-")) for name in names):
        import_module("openml")
    (folder / "ready").touch()
    for name in names:
        kind, number = name.split("-", 1)
        # Once failures have used up the patience, the remaining names share the last one's cause.
        if wasted < patience / 2:
            started = time.monotonic()
            try:
                result = getattr(server, kind)(
                    int(number) if number.isdecimal() else number, folder / f"{name}.arff"
                )
            except Exception as error:  # The client raises many unrelated types.
                result = {"error": cause_of(error, patience)}
                wasted += time.monotonic() - started
        (folder / "part").write_text(json.dumps(result))
        (folder / "part").replace(folder / f"{name}.json")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), sys.argv[4:])
