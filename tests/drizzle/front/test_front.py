"""The front's own answers, as any HTTP client gets them."""

import contextlib
import gzip
import http.client
import secrets
import socket

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from drizzle.browser_games import Served, Store, scan
from drizzle.front import Admission, FrontProcess, Tickets
from drizzle.front.heads import MOST_BYTES
from drizzle.front.policy import Policy, shim_address

PARENT = "http://127.0.0.1:1"
LARGE = bytes(range(256)) * 2**15


@pytest.fixture(scope="module")
def front(tmp_path_factory):
    process = FrontProcess(Tickets(tmp_path_factory.mktemp("front") / "seats"))
    yield process
    process.stop()


class Holder:
    """A browser that has entered with a ticket for these files, and keeps its connection."""

    def __init__(self, front, folder, files, page):
        for name, content in files.items():
            (path := folder / "game" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        (store := Store(folder / "pinned")).keep(pinned := scan(folder / "game"))
        served = Served(store=str(store.folder), version=pinned.version, page=page)
        self.ticket, self.origin = secrets.token_urlsafe(), f"http://127.0.0.1:{front.port}"
        admission = Admission(served=served, parent=PARENT, origin=self.origin)
        self.http, self.cookie = http.client.HTTPConnection("127.0.0.1", front.port), ""
        self.entry = self.gets(front.tickets.admit(self.ticket, admission)[len(self.origin) :])
        self.cookie = self.entry.headers["Set-Cookie"].partition(";")[0]

    def gets(self, path, method="GET", body=None, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.http.request(method, path, body, {"Cookie": self.cookie} | named)
        reply = self.http.getresponse()
        reply.body = reply.read()
        return reply


@pytest.fixture
def enter(front, tmp_path):
    with contextlib.ExitStack() as stack:

        def enter(files, page="index.html"):
            holder = Holder(front, tmp_path / secrets.token_hex(4), {page: b"<p>"} | files, page)
            stack.callback(holder.http.close)
            return holder

        yield enter


def test_a_ticket_opens_its_own_game_at_the_root_until_it_is_dismissed(front, enter):
    one = enter({"a b/é.js": b"one", "levels/index.html": b"<!doctype html><img src=x>"})
    other = enter({"a b/é.js": b"other"}, page="spiel 1.html")
    assert b'replace("/")' in one.entry.body
    assert b'replace("/spiel%201.html")' in other.entry.body
    assert (
        one.gets("/").body
        == other.gets("/").body
        == f'<script src="{shim_address()}" crossorigin></script><p>'.encode()
    )
    assert one.gets("/levels").headers["Location"] == "/levels/"
    assert one.gets("/levels/?level=2").body.endswith(b"</script><img src=x>")
    assert b"drizzle" in one.gets("/.shim.js").body
    script, connection = "/a%20b/e%CC%81.js", one.http.sock
    assert one.gets(script).body == b"one"
    assert one.gets(script, Cookie=other.cookie).body == b"other"
    assert (
        one.gets(script, Cookie=f'{front.tickets.cookie_name}="../x; {one.cookie}').body == b"one"
    )
    assert one.http.sock is connection
    assert one.gets(script, Cookie="").status == 403 and one.http.sock is None
    assert one.gets(script, Origin="http://127.0.0.1:2").status == 403
    front.tickets.dismiss(one.ticket)
    assert one.gets(script).status == one.gets(f"/.enter/{one.ticket}").status == 403


def test_every_reply_holds_the_game_in_and_none_leads_out_of_its_files(enter):
    holder = enter({"a.js": b"12345"})
    replies = [
        holder.gets("/a.js", Range="bytes=9-"),
        holder.gets("/a.js", Service_Worker="script"),
        holder.gets("/a.js", "POST", b"data"),
        *map(holder.gets, ["/../pinned", "/%2e%2e/%00", "//a.js", "/echo", "/play/x", "/%ff"]),
    ]
    assert [each.status for each in replies] == [416, 403, *[404] * 7]
    for reply in (holder.entry, holder.gets("/"), holder.gets("/a.js"), *replies):
        assert f"frame-ancestors {PARENT}" in reply.headers["Content-Security-Policy"]


def test_a_kept_file_is_used_again_only_if_it_is_this_games(enter):
    one, other = (
        enter({"a.js": b"one", "a.pck": LARGE}),
        enter({"a.js": b"two", "a.pck": LARGE[1:]}),
    )
    assert one.gets("/", If_None_Match=one.gets("/").headers["ETag"]).status == 304
    first = one.gets("/a.js")
    assert "no-cache" in first.headers["Cache-Control"]
    assert one.gets("/a.js", If_None_Match=first.headers["ETag"]).status == 304
    assert other.gets("/a.js", If_None_Match=first.headers["ETag"]).body == b"two"
    assert other.gets("/a.js", If_Modified_Since="Fri, 01 Jan 2100 00:00:00 GMT").body == b"two"

    address = one.gets("/a.pck?v=2").headers["Location"]
    whole = one.gets(address)
    assert whole.body == LARGE
    assert "immutable" in whole.headers["Cache-Control"]
    assert other.gets(other.gets(address).headers["Location"]).body == LARGE[1:]
    assert one.gets(address, "HEAD").headers["Content-Length"] == str(len(LARGE))
    assert one.gets(address, Range="bytes=300-302").body == LARGE[300:303]
    assert one.gets(address, Range="bytes=-2").body == LARGE[-2:]


def test_the_browser_unpacks_only_for_a_game_that_counts_on_it(enter):
    data = gzip.compress(b"data")
    unity = enter({"b.framework.js.gz": data, "b.wasm.br": data, "b.data.gz": data})
    by_itself = enter({"b.wasm.gz": data, "b.js": b"pako.inflate()", "b.js.gz": data})
    names = "Content-Encoding", "Content-Type"
    for holder, path, expected in [
        (unity, "/b.framework.js.gz", ["gzip", "text/javascript"]),
        (unity, "/b.wasm.br", ["br", "application/wasm"]),
        (unity, "/b.data.gz", ["gzip", "application/octet-stream"]),
        (enter({"b.wasm.gz": data}), "/b.wasm.gz", ["gzip", "application/wasm"]),
        (enter({"b.pck.gz": data}), "/b.pck.gz", [None, "application/octet-stream"]),
        (by_itself, "/b.wasm.gz", [None, "application/octet-stream"]),
    ]:
        assert [holder.gets(path).headers[name] for name in names] == expected


def test_the_studys_pages_reach_the_echo_though_they_send_the_games_cookie(front, enter):
    holder = enter({})
    url, cookie = f"ws://127.0.0.1:{front.port}/echo", {"Cookie": holder.cookie}
    with connect(url, origin=PARENT, additional_headers=cookie) as echo:
        echo.send(b"1")
        assert echo.recv(30) == b"1"
    with pytest.raises(InvalidStatus, match="404"):
        connect(url, origin=holder.origin, additional_headers=cookie)


@pytest.mark.parametrize(
    ("sent", "status"),
    [(b"GET / HTTP/1.1\r\nA: ".ljust(MOST_BYTES + 1, b"a"), b"431"), (b"\x16\x03\r\n\r\n", b"400")],
    ids=["too long", "not HTTP"],
)
def test_a_bad_head_is_refused_and_stalled_clients_hold_up_nobody(front, enter, sent, status):
    stalled, holder = enter({"a.js": LARGE * 2}), enter({})
    stalled.http.request("GET", "/a.js", headers={"Cookie": stalled.cookie})
    with socket.create_connection(("127.0.0.1", front.port), 30) as client:
        client.sendall(sent[:-1])
        assert holder.gets("/").status == 200
        client.sendall(sent[-1:])
        assert client.recv(100).split()[1] == status


@pytest.mark.parametrize(
    ("origin", "prefix", "scope"),
    [
        ("http://lab:8001", "drizzle_game_8001_", "SameSite=Lax"),
        ("https://games.lab", "drizzle_game__", "Secure; SameSite=None; Partitioned"),
    ],
)
def test_a_games_server_sees_and_sets_only_the_games_own_cookies(origin, prefix, scope):
    served = Served(store="", version="", page=None)
    policy = Policy(Admission(served=served, parent=PARENT, origin=origin))
    sent = f"drizzle_participant_1=secret; {prefix}sid=a=b; jupyter=secret; drizzle_game_9_sid=c"
    assert policy.jar.for_server(sent) == "sid=a=b"
    passed = policy.reply_headers(
        [
            (b"Set-Cookie", b"drizzle_participant_1=x; Path=/game; Domain=lab; HttpOnly"),
            (b"Clear-Site-Data", b'"cookies"'),
            (b"Content-Security-Policy", b"default-src *"),
            (b"Content-Type", b"text/html"),
        ]
    )
    assert passed[len(policy.headers) :] == [
        (b"Set-Cookie", f"{prefix}drizzle_participant_1=x; HttpOnly; Path=/; {scope}".encode()),
        (b"Content-Type", b"text/html"),
    ]


def test_two_fronts_on_one_host_have_cookies_of_different_names(tmp_path):
    assert Tickets(tmp_path / "a").cookie_name != Tickets(tmp_path / "b").cookie_name


def test_a_stranger_gets_one_reply_to_a_connection(front):
    with socket.create_connection(("127.0.0.1", front.port), 30) as client:
        client.sendall(b"GET /.ready HTTP/1.1\r\nHost: a\r\n\r\n" * 2)
        assert b"".join(iter(lambda: client.recv(4096), b"")).count(b"HTTP/1.1 200") == 1
