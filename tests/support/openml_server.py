"""A loopback stand-in for OpenML, with the faults that real servers have."""

import hashlib
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rogeo.data.catalogue import CATALOGUE
from rogeo.data.recipes import bundled_rows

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


@contextmanager
def serve(files, fault=None, *, once=False, pause=0.0, **stated):
    """Yield the URL of a server for ``files``, which maps ids to ARFF bytes.

    With ``once``, the fault passes after one description and one file. ``pause`` is the seconds
    before each third of a file. ``stated`` adds fields to the description.
    """
    stopping, asked = threading.Event(), Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, data_id = self.path.split("?")[0].split("/")[-2:]
            content = files.get(int(data_id))
            asked[kind] += 1
            now = None if once and asked[kind] > 1 else fault
            if now == "stall":
                stopping.wait(60)
            elif now == "html" or (now == "html file" and kind == "file"):
                self.reply(b"<html><body>Please log in</body></html>")
            elif now in (429, 503):
                self.send_error(now)
            elif now == 107:
                error = "<oml:code>107</oml:code><oml:message>Database error</oml:message>"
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
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            stopping.set()
            server.shutdown()
