"""Runs the `openml` client: ``python openml_child.py SERVER FOLDER ID...``.

It is a process of its own because the client is slow to import, keeps global settings, and cannot
be interrupted from a thread. Each id's result is left in ``FOLDER/ID.json``.
"""

import json
import sys
import time
from functools import partialmethod
from pathlib import Path
from typing import Any

import requests

PATIENCE_SECONDS = 9


def download(data_id: int) -> dict[str, Any]:
    import openml

    dataset = openml.datasets.get_dataset(data_id, download_data=True)
    return {
        "arff": Path(str(dataset.data_file)).read_text("utf-8"),
        "target": dataset.default_target_attribute,
        "ignore": [*(dataset.ignore_attribute or []), *filter(None, [dataset.row_id_attribute])],
    }


def cause_of(error: Exception) -> str:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no answer in {PATIENCE_SECONDS} s"
    if isinstance(error, requests.ConnectionError):
        return "cannot connect"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut short"
    if "Hash" in type(error).__name__:
        return "the download has a wrong checksum"
    if isinstance(error, KeyError) or "Expat" in type(error).__name__:
        return "the reply is not an OpenML description"
    return " ".join(str(error).split())[:200]


def main(server: str, folder: Path, ids: list[int]) -> None:
    import openml

    openml.config.server = server
    openml.config.apikey = ""
    openml.config.set_retry_policy("human", 1)
    # The client sets no time-out of its own.
    timed = partialmethod(requests.Session.request, timeout=PATIENCE_SECONDS)
    requests.Session.request = timed  # type: ignore[method-assign,assignment]
    wasted, result = 0.0, {}
    for data_id in ids:
        # Once failures have used up the patience, the remaining ids share the last one's cause.
        if wasted < PATIENCE_SECONDS / 2:
            started = time.monotonic()
            try:
                result = download(data_id)
            except Exception as error:  # the client raises many unrelated types
                result = {"error": cause_of(error)}
                wasted += time.monotonic() - started
        (folder / "part").write_text(json.dumps(result))
        (folder / "part").replace(folder / f"{data_id}.json")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), [int(text) for text in sys.argv[3:]])
