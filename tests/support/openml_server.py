"""A loopback stand-in for OpenML, with the faults that real servers have."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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


def _description(data_id, url, content, fault):
    attributes = [
        line for line in content.decode().splitlines() if line.lower().startswith("@attr")
    ]
    target = attributes[-1].split()[1].strip("'")
    checksum = hashlib.md5(b"other" if fault == "checksum" else content).hexdigest()
    stated = "" if fault == "short file" else f"<oml:md5_checksum>{checksum}</oml:md5_checksum>"
    return (
        '<oml:data_set_description xmlns:oml="http://openml.org/openml">'
        f"<oml:id>{data_id}</oml:id><oml:name>set</oml:name><oml:version>1</oml:version>"
        f"<oml:format>ARFF</oml:format><oml:url>{url}</oml:url>{stated}"
        f"<oml:default_target_attribute>{target}</oml:default_target_attribute>"
        "</oml:data_set_description>"
    ).encode()


@contextmanager
def serve(files, fault=None):
    """Yield the URL of a server for ``files``, which maps ids to ARFF bytes."""
    stopping = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, data_id = self.path.split("?")[0].split("/")[-2:]
            content = files.get(int(data_id))
            if fault == "stall":
                stopping.wait(60)
            elif fault == "html":
                self.reply(b"<html><body>Please log in</body></html>")
            elif content is None:
                self.send_error(404)
            elif kind == "data":
                self.reply(_description(data_id, f"{url}/file/{data_id}", content, fault))
            elif fault == "short file":
                self.reply(content[: content.index(b"\n", len(content) // 2)])
            else:
                self.reply(content, sent=len(content) // 2 if fault == "cut" else None)

        def reply(self, body, sent=None):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:sent])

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
