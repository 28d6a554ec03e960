"""What is found in a game's code, and what is sent in its place."""

import json

import pytest

from drizzle.browser_games import Addresses, paths_from_root, problems, scan
from drizzle.browser_games.links.rewriting import rewritten_file, rewritten_page
from drizzle.browser_games.page import GamePage

COPIES = {
    "https://cdn.example/lib/a.js": "vendor\\a b.js",
    "https://cdn.example/lib/deep/b.js": "./b.js",
    "https://fonts.example/css?family=Big+One": "font.css",
    "https://fonts.example/big.woff2": "big.woff2",
}
ADDRESSES = Addresses.of(COPIES, ["localhost:2567", "game.example"])


def game(folder, page, **files):
    for name, text in ({"index_html": page} | files).items():
        (folder / name.replace("_", ".")).write_text(text, "utf-8")
    return scan(folder)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("https://cdn.example/lib/a.js", "/vendor/a%20b.js"),
        ("//CDN.example:443/lib/%61.js?v=2", "/vendor/a%20b.js"),
        ("http://fonts.example/big.woff2#x", "/big.woff2#x"),
        ("https://fonts.example/css?family=Other", None),
        ("https://cdn.example:8443/lib/a.js", None),
        ("lib/a.js", None),
        ("http://127.0.0.1:2567/socket.io/socket.io.js?a", "/socket.io/socket.io.js?a"),
        ("https://game.example//other.example/a", "/other.example/a"),
        ("http://localhost:2568/a", None),
        ("http://[bad/a", None),
    ],
)
def test_an_address_is_known_however_it_is_spelt(typed, expected):
    assert ADDRESSES.stand_in(typed) == expected


def test_a_page_gets_its_copies_and_no_line_moves():
    page = """<!doctype html>
<link rel=preconnect href="https://fonts.example"><a href="https://cdn.example/lib/a.js">a</a>
<script
  src=//cdn.example/lib/a.js integrity="sha384-x" defer></script>
<style>@import 'https://fonts.example/css?family=Big+One'; /* url(//fonts.example/big.woff2) */</style>
<script type=importmap>{"imports": {
  "lib/": "https://cdn.example/lib/", "a": "https://cdn.example/lib/a.js"}}</script>
<script type=module>import b from"https://cdn.example/lib/deep/b.js"</script>"""
    sent = rewritten_page(GamePage(page), ADDRESSES)
    greeting, link, script, style, mapped, module = sent.tags
    assert sent.source.count("\n") == page.count("\n")
    assert not greeting.relations and link.attributes["href"].startswith("https:")
    assert script.attributes == {"src": "/vendor/a%20b.js", "defer": ""}
    assert style.code == "@import '/font.css'; /* url(//fonts.example/big.woff2) */"
    imports = json.loads(mapped.code)["imports"]
    assert (imports["a"], imports["lib/deep/b.js"]) == ("/vendor/a%20b.js", "/b.js")
    assert module.code == 'import b from"/b.js"'


def test_a_copys_own_addresses_start_from_its_host(tmp_path):
    code = b'import{a}from"../a.js";import("/lib/a.js");import "./beside.js"; "../a.js \xff"'
    (path := tmp_path / "b.js").write_bytes(code)
    assert rewritten_file(path, "b.js", ADDRESSES) == (
        b'import{a}from"/vendor/a%20b.js";import("/vendor/a%20b.js");import "./beside.js"; "../a.js \xff"'
    )
    assert rewritten_file(path, "own.js", ADDRESSES) is None
    assert path.read_bytes() == code


@pytest.mark.parametrize(
    ("page", "said", "is_fatal"),
    [
        ('<script async src="https://x.example/a.js"></script>', "plays without it", False),
        ('<script src="//x.example/gtag/js?id=1"></script>', "plays without it", False),
        ('<script>tag.src = "https://x.example/a.js"</script>', "plays without it", False),
        ('<script defer src="https://x.example/a.js"></script>', "check --fetch", True),
        ('<script type=module>import("https://x.example/a.js")</script>', "check --fetch", False),
        ("<style>a { src: url(https://x.example/a.woff) }</style>", "check --fetch", False),
        ('<script src="/socket.io/socket.io.js"></script>', "not in the game's folder", True),
        ("<script>new RTCPeerConnection()</script>", "uses WebRTC", False),
    ],
)
def test_only_what_a_game_needs_refuses_it(tmp_path, page, said, is_fatal):
    (found,) = problems(game(tmp_path, page), "index.html")
    assert said in found.text and found.is_fatal == is_fatal


def test_what_is_not_in_the_folder_may_be_the_servers(tmp_path):
    page = '<script src="/socket.io/socket.io.js"></script><script src="//localhost:3000/a.js"></script>'
    files = game(tmp_path, page)
    for first in ("index.html", None):
        assert not problems(files, first, has_server=True, server_names=["localhost:3000"])


@pytest.mark.parametrize("name", ["WebTransport", "RTCPeerConnection"])
def test_traffic_that_cannot_be_delayed_is_refused_only_in_the_games_own_code(tmp_path, name):
    page, use = "<script src=a.js></script>", f"link = new {name}(url);"
    (found,) = problems(game(tmp_path, page, a_js=use), "index.html", has_server=True)
    assert found.is_fatal and "a.js uses Web" in found.text
    for harmless in (f"// {use}", "a();" * 300 + use):
        assert not problems(game(tmp_path, page, a_js=harmless), "index.html", has_server=True)


def test_paths_from_the_root_are_the_games_own(tmp_path):
    files = game(
        tmp_path, '<script type=module src="a.js"></script>', a_js='import "/b.js"', b_js=""
    )
    assert not problems(files, "index.html")
    assert paths_from_root(files, "index.html") == ["/b.js"]


@pytest.mark.parametrize(
    ("address", "name", "said"),
    [
        ("https://x.example/a.js", "A.js", "the file is a.js"),
        ("https://x.example/a.js", "../a.js", "outside the game's folder"),
        ("https://x.example/a.js", "C:\\a.js", "outside the game's folder"),
        ("x.example/a.js", "a.js", "not a whole address"),
    ],
)
def test_a_copy_that_cannot_be_served_is_named(tmp_path, address, name, said):
    (found,) = problems(game(tmp_path, "<p>", a_js=""), "index.html", {address: name})
    assert (found.key, found.is_fatal) == ("game.copies", True) and said in found.text
