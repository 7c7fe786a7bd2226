"""A loopback stand-in for OpenML, with the faults that real servers have."""

import hashlib
import re
import ssl
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rogeo.experiment.data.catalogue import CATALOGUE
from rogeo.experiment.data.recipes import bundled_rows

_NAMESPACE = 'xmlns:oml="http://openml.org/openml"'
FILES = {
    56: "vote",
    1510: "wdbc",
    15: "breast-w",
    59: "ionosphere",
    40: "sonar",
    37: "diabetes",
    8: "liver-disorders",
    43: "haberman",
    31: "credit-g",
    50: "tic-tac-toe",
    1462: "banknote-authentication",
    1464: "blood-transfusion-service-center",
    53: "heart-statlog",
    29: "credit-approval",
    54: "vehicle",
    1489: "phoneme",
    44: "spambase",
    1120: "MagicTelescope",
}


def real_files(folder):
    return {data_id: (folder / f"{name}.arff").read_bytes() for data_id, name in FILES.items()}


def haberman(rows=None):
    """The file of one small set, made from its bundled copy."""
    header = (
        "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "abcd") + "@data\n"
    )
    rows = rows or bundled_rows(CATALOGUE["hab"])
    return {43: (header + "".join(",".join(row) + "\n" for row in rows[::-1])).encode()}


def _description(data_id, url, content, fault, stated):
    attributes = [
        line for line in content.decode("latin-1").splitlines() if line.lower().startswith("@attr")
    ]
    fields = {"id": data_id, "name": "set", "version": 1, "format": "ARFF", "url": url}
    fields["md5_checksum"] = hashlib.md5(b"other" if fault == "checksum" else content).hexdigest()
    fields["default_target_attribute"] = attributes[-1].split()[1].strip("'")
    if fault in ("short file", "html file"):
        del fields["md5_checksum"]
    tags = "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in (fields | stated).items())
    return f"<oml:data_set_description {_NAMESPACE}>{tags}</oml:data_set_description>".encode()


def task(number, data_id, splits, kind=(1, "Supervised Classification"), target="y"):
    """The replies for a task. ``splits`` maps a repeat and a fold to training and test rows."""
    fields = {"task_type_id": kind[0], "task_type": kind[1], "data_set_id": data_id}
    fields |= {"target_feature": target, "data_splits_url": f"http://host/splits/{number}.arff"}
    tags = "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in fields.items())
    header = "@relation s\n@attribute type {TRAIN,TEST}\n"
    header += "".join(f"@attribute {name} numeric\n" for name in ("rowid", "repeat", "fold"))
    lines = [
        f"{side},{row},{repeat},{fold}\n"
        for (repeat, fold), sides in splits.items()
        for side, rows in zip(("TRAIN", "TEST"), sides, strict=True)
        for row in rows
    ]
    return {
        f"/task/{number}": f"<oml:task {_NAMESPACE}>{tags}</oml:task>",
        f"/splits/{number}.arff": f"{header}@data\n{''.join(lines)}",
    }


def deprecated_task(number):
    error = "<oml:code>153</oml:code><oml:message>Deprecated task</oml:message>"
    return {f"/task/{number}": f"<oml:error {_NAMESPACE}>{error}</oml:error>"}


def suite(number, task_ids, status="active", alias=None):
    """The reply for a suite, with the fields that the client's parser reads."""
    tasks = "".join(f"<oml:task_id>{task_id}</oml:task_id>" for task_id in task_ids)
    fields = {"id": number, "main_entity_type": "task", "name": "s", "description": "d"}
    fields |= {"status": status, "creation_date": "2020-01-01", "creator": 1, "tasks": tasks}
    tags = "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in fields.items())
    return {f"/study/{alias or number}": f"<oml:study {_NAMESPACE}>{tags}</oml:study>"}


@contextmanager
def serve(files, fault=None, *, once=False, pause=0.0, replies=None, tls=None, **stated):
    """Yield the URL of a server for ``files``, which maps ids to ARFF bytes.

    With ``once``, the fault passes after one description and one file. ``pause`` is the seconds
    before each third of a file. ``stated`` adds fields to the description. ``replies`` maps the
    ends of other paths to their text, in which every URL's host becomes this server. ``tls`` is the
    paths of a certificate and its key.
    """
    stopping, asked = threading.Event(), Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            for end, text in (replies or {}).items():
                if self.path.split("?")[0].endswith(end):
                    own = re.sub(r"(?<=url>)https?://[^/]+", url, text)
                    return self.reply(own.encode(), status=412 if "<oml:error" in own else 200)
            kind, data_id = self.path.split("?")[0].split("/")[-2:]
            content = files.get(int(data_id))
            asked[kind] += 1
            now = None if once and asked[kind] > 1 else fault
            if now == "stall":
                stopping.wait(60)
            elif now == "html" or (now == "html file" and kind == "file"):
                self.reply(b"<html><body>Please log in</body></html>")
            elif now == "dropped":
                self.close_connection = True
            elif now == "database down" and kind == "file":
                self.reply(b"Database connection error. Please wait, and try again.")
            elif now in (403, 429, 503):
                self.send_error(now)
            elif now == 107:
                error = "<oml:code>107</oml:code><oml:message>Database error</oml:message>"
                self.reply(f"<oml:error {_NAMESPACE}>{error}</oml:error>".encode(), status=412)
            elif content is None and kind == "task":
                error = "<oml:code>151</oml:code><oml:message>Unknown task</oml:message>"
                self.reply(f"<oml:error {_NAMESPACE}>{error}</oml:error>".encode(), status=412)
            elif content is None:
                self.send_error(404)
            elif kind == "data":
                self.reply(_description(data_id, f"{url}/file/{data_id}", content, now, stated))
            elif now == "short file":
                self.reply(content[: content.index(b"\n", len(content) // 2)])
            else:
                self.reply(content, sent=len(content) // 2 if now == "cut" else None, pause=pause)

        def reply(self, body, sent=None, status=200, pause=0.0):
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            body, third = body[:sent], len(body) // 3 + 1
            for start in range(0, len(body), third):
                if not stopping.wait(pause):
                    self.wfile.write(body[start : start + third])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            stopping.set()
            server.shutdown()
