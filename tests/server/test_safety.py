"""Who is let in, how much, and what survives."""

import gzip
import io
import re
import socket
import stat
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest

from asiasana.errors import InputError
from asiasana.review import Collection, Database
from asiasana.server import Settings
from asiasana.server.guard import Guard
from asiasana.server.intake import STALL
from asiasana.server.keys import kept_token

SUGGEST = "/v1/projects/example/suggest"
QUEUE = "/review/example/documents?reviewer=A"
TOKEN = "a-token-of-some-length"
REFINE = "http://127.0.0.1:3333"


def status(path, headers, **settings):
    """What the guard answers, with no socket. The application behind it says 200."""
    scope = {"type": "http", "method": "GET", "path": path}
    scope["headers"] = [
        (k.encode(), v.encode()) for k, v in ({"host": "localhost:5000"} | headers).items()
    ]
    sent = []

    async def application(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def send(message):
        sent.append(message)

    with suppress(StopIteration):
        Guard(application, Settings({}, **settings))(scope, None, send).send(None)
    return sent[0]["status"]


LAN = {"host": "0.0.0.0", "token": TOKEN}
PROXIED = {"public_url": "https://Library.example:443/subjects/", "token": TOKEN}
SIGNED = {"authorization": f"Bearer {TOKEN}"}


@pytest.mark.parametrize(
    ("headers", "settings", "public", "private"),
    [
        ({}, {}, 200, 401),
        ({"authorization": "Bearer "}, {}, 200, 401),
        ({"host": "[::1]:5000", **SIGNED}, {"token": TOKEN}, 200, 200),
        ({"origin": "http://localhost:5000", **SIGNED}, {"token": TOKEN}, 200, 200),
        ({"host": "other.example:5000"}, {}, 403, 403),
        ({"host": "localhost.other.example"}, {}, 403, 403),
        ({"host": "intranet"}, {}, 403, 403),
        ({"host": ""}, {}, 403, 403),
        ({"origin": "https://other.example"}, {}, 403, 403),
        ({"origin": "http://localhost:8000"}, {}, 403, 403),
        ({"origin": "null"}, {}, 403, 403),
        ({"sec-fetch-site": "cross-site"}, {}, 200, 403),
        ({"x-forwarded-for": "192.0.2.1"}, {}, 200, 401),
        ({"origin": "https://other.example"}, {"allow_origins": ["*"]}, 200, 403),
        ({"origin": "https://a.example"}, {"allow_origins": ["https://A.example/"]}, 200, 403),
        ({"origin": "https://b.example"}, {"allow_origins": ["https://a.example"]}, 403, 403),
        ({}, {"host": "0.0.0.0"}, 200, 401),
        ({}, {"token": TOKEN}, 200, 401),
        ({"host": "192.0.2.1:5000"}, LAN, 200, 401),
        ({"host": "indexer:5000", "authorization": "Bearer ä"}, LAN, 200, 401),
        ({"host": "indexer:5000", **SIGNED}, LAN, 200, 200),
        ({"host": "other.example", **SIGNED}, LAN, 403, 403),
        ({"host": "library.example"}, PROXIED, 200, 401),
        ({"origin": "https://library.example", **SIGNED}, PROXIED, 200, 200),
    ],
)
def test_who_is_let_in(headers, settings, public, private):
    assert status(SUGGEST, headers, **settings) == public
    for path in ("/review/example/documents/1", "/review/session", "/v1/projects/example/learn"):
        assert status(path, headers, **settings) == private


def test_a_short_token_is_refused():
    with pytest.raises(InputError, match="16 or more"):
        Settings({}, token="secret")


def test_an_allowed_origin_can_read_the_answer(server):
    asked = server.http.options(SUGGEST, headers={"origin": REFINE})
    answer = server.http.post(SUGGEST, data={"text": "x"}, headers={"origin": REFINE})
    assert (asked.status_code, answer.status_code) == (204, 200)
    assert answer.headers["access-control-allow-origin"] == REFINE
    refused = server.http.get(QUEUE, headers={"origin": REFINE})
    assert (refused.status_code, "access-control-allow-origin" in refused.headers) == (403, False)


def test_by_default_every_stored_thing_needs_the_token_and_suggesting_does_not(server):
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        assert stranger.post(SUGGEST, data={"text": "Koira"}).status_code == 200
        private = 0
        for path, operations in server.call("GET", "/openapi.json")["paths"].items():
            for method, operation in operations.items():
                closed = {"Review", "Learning", "Blind tests"} & set(operation["tags"])
                assert bool(closed) == ("security" in operation), path
                if closed:
                    address = re.sub("{.*?}", "1", path.replace("{project_id}", "example"))
                    assert stranger.request(method, address).status_code == 401
                    private += 1
    assert private >= 19
    kept = server.folder / "asiasana-review.sqlite-token"
    assert (kept.read_text().strip(), stat.S_IMODE(kept.stat().st_mode)) == (server.token, 0o600)


def test_a_token_is_kept_unless_others_could_read_it(tmp_path):
    first = kept_token(tmp_path / "db")
    assert kept_token(tmp_path / "db") == first != kept_token(tmp_path / "other")
    (tmp_path / "db-token").chmod(0o644)
    assert first != kept_token(tmp_path / "db") == kept_token(tmp_path / "db")
    assert len(kept_token(tmp_path / "nowhere" / "db")) >= 16


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("word/document.xml", content)
    return archive.getvalue()


def test_the_upload_limit_counts_what_is_unpacked(server, project):
    text = b"Koira haukkuu. " * 200_000  # 3 MB, and the limit is 4
    for uploads in [
        [("a.txt.gz", gzip.compress(2 * text))],
        [("a.txt", gzip.compress(text)), ("b.txt", gzip.compress(text))],
        [("a.docx", zipped(2 * text))],
        [("a.docx.gz", gzip.compress(zipped(2 * text)))],
    ]:
        for path in f"{SUGGEST}-file", f"/review/{project}/files":
            answer = server.http.post(path, files=[("file", each) for each in uploads])
            assert (answer.status_code, "4,000,000" in answer.text) == (413, True)
    small = {"file": ("a.txt.gz", gzip.compress(text[:300]))}
    assert server.call("POST", f"/review/{project}/files", files=small)["new"] == 1


def test_stalled_uploads_time_out_and_give_their_room_back(start):
    assert STALL <= 60
    hurried = "import asiasana.server.intake as i, asiasana.cli as c; i.STALL = 2; c.main()"
    limits = "--max-upload", 0.1, "--max-request", 0.1
    server = start(*limits, python=[sys.executable, "-c", hurried])
    head = f"POST {SUGGEST}-file HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n"
    with ExitStack() as stack:
        address = "127.0.0.1", server.port
        stalled = [stack.enter_context(socket.create_connection(address, 120)) for _ in range(5)]
        for each in stalled:
            each.sendall(head.encode() + b"a" * 99_999)
        assert [each.recv(12) for each in stalled] == [b"HTTP/1.1 408"] * 5
        large = b"text=Koira" + b"+" * 90_000  # which is read in pieces, and needs room

        def post():
            return server.http.post(SUGGEST, content=iter([large[:45_000], large[45_000:]]))

        server.until(lambda: post().is_success)


def test_sizes_are_limited(server):
    declared = server.http.post(SUGGEST, data={"text": "a" * 3_000_001})
    streamed = server.http.post(SUGGEST, content=(b"a" * 100_000 for _ in range(31)))
    upload = server.http.post(f"{SUGGEST}-file", files={"file": ("a.txt", b"a" * 4_000_001)})
    for answer, limit in (declared, "3,000,000"), (streamed, "3,000,000"), (upload, "4,000,000"):
        assert answer.status_code == 413
        assert limit in answer.json()["detail"]


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def test_a_stuck_huge_request_holds_up_no_other_and_a_dead_worker_is_replaced(start):
    server, huge = start("--jobs", 1), {"text": "Koira haukkuu. " * 100_000}
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(server.http.post, SUGGEST, data=huge)
        server.until(lambda: workers_of(server))
        [worker] = workers_of(server)
        worker.suspend()
        try:
            assert "cats" in server.scores("Kissa naukuu.")
            assert "cats" in server.scores("Kissa naukuu. " * 5000)
            assert not stuck.done()
        finally:
            worker.kill()
        assert stuck.result().status_code == 503
    assert "dogs" in server.scores(huge["text"])


def test_acknowledged_decisions_survive_a_kill(start, tmp_path):
    server = start()
    document, acknowledged = server.add("Koira haukkuu."), []
    server.scores("Kissa naukuu. " * 5000)
    [worker] = workers_of(server)

    def write(reviewer):
        with suppress(httpx.TransportError):
            for number in range(10_000):
                decisions = [{"keyword": f"word {number}", "verdict": "accept"}]
                step = {"reviewer": reviewer, "decisions": decisions}
                server.call("POST", f"{document}/decisions", json=step)
                acknowledged.append((reviewer, f"word {number}"))

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, name) for name in "ABCD"]
        server.until(lambda: len(acknowledged) > 60)
        server.process.kill()
    assert [writer.result() for writer in writers] == [None] * 4
    database = Database(tmp_path / "asiasana-review.sqlite")
    stored = {(row[1], row[5]) for row in Collection(database, "example").log()}
    assert stored >= set(acknowledged)
    assert stat.S_IMODE(database.path.stat().st_mode) == 0o600
    server.until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
