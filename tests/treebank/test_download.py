import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from treelens.errors import TreelensError
from treelens.treebank.download import download

BODY = b"a treebank\n" * 100
CHECKSUM = hashlib.sha256(BODY).hexdigest()


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.paths.append(self.path)
            reply = served.replies.pop(0) if len(served.replies) > 1 else served.replies[0]
            self.send_response(200 if reply == "cut" else reply)
            self.send_header("Content-Length", str(len(BODY)))
            self.end_headers()
            self.wfile.write(BODY[:50] if reply == "cut" else BODY)

    served = HTTPServer(("127.0.0.1", 0), Handler)
    served.paths, served.replies, served.url = [], [200], f"http://127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def test_a_passing_failure_is_retried(server, tmp_path):
    server.replies = [503, "cut", 200]
    download(server.url, tmp_path / "f", None)
    assert (tmp_path / "f").read_bytes() == BODY


@pytest.mark.parametrize(
    ("reply", "checksum", "message", "requests"),
    [(404, None, "HTTP 404", 3), ("cut", None, "cut off", 3), (200, "0" * 64, "wrong checksum", 1)],
)
def test_a_failure_leaves_no_file(server, tmp_path, reply, checksum, message, requests):
    server.replies = [reply]
    with pytest.raises(TreelensError, match=message):
        download(server.url, tmp_path / "f", checksum)
    assert (len(server.paths), list(tmp_path.iterdir())) == (requests, [])


def test_with_no_network_the_error_names_every_remedy(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(TreelensError, match=r"network.*TREELENS_UD_DIR.*make demo"):
        download(server.url, tmp_path / "f", None)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
