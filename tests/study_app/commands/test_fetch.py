"""`check --fetch`, against a server of the test's own."""

import gzip

import pytest

from drizzle.browser_games.links import fetching
from study_app.design.compiling.studyfile import load_plan
from study_app.design.reading.editing import add_to_table
from tests.support.browser_games import write_game, write_game_study
from tests.support.other_host import other_host
from tests.support.studies import run


@pytest.fixture
def host():
    with other_host() as server:
        yield server


def copies_in(folder, name="my game"):
    listed = load_plan(folder).study.game(f"{name}/index.html").web.copies
    return {
        address.split("/", 3)[3]: (folder.path / name / file).read_text("utf-8")
        for address, file in listed.items()
    }


def test_fetch_takes_what_the_page_needs_and_what_that_needs(folder, host):
    host.files = {
        "/lib": (302, {"Location": "/lib@2/main.js"}, b""),
        "/lib@2/main.js": 'export*from"./core.js";',
        "/lib@2/core.js": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"core")),
        "/css?family=A&b": "@font-face { src: url(/a.woff2) }",
        "/a.woff2": "font",
        "/plain.js": "theirs",
    }
    page = f"""<link rel=stylesheet href="{host.url}/css?family=A&amp;b">
      <script async src="{host.url}/count.js"></script><script src="{host.url}/plain.js"></script>
      <script type=module>import "{host.url}/lib"</script>"""
    write_game(folder, page)
    write_game_study(folder)
    mine = folder.path / "my game/copies/127.0.0.1/plain.js"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine", "utf-8")
    assert "check --fetch" in run("check").stderr and not host.asked

    assert "count.js, from another host. It stays blocked" in run("check", "--fetch").stdout
    assert copies_in(folder) == {
        "lib": 'export*from"./core.js";',
        "lib@2/main.js": 'export*from"./core.js";',
        "lib@2/core.js": "core",
        "css?family=A&b": "@font-face { src: url(/a.woff2) }",
        "a.woff2": "font",
        "plain.js": "theirs",
    }
    assert mine.read_text("utf-8") == "mine"
    saved, host.asked = folder.study_file.read_bytes(), []
    assert "nothing to fetch" in run("check", "--fetch").stdout
    assert folder.study_file.read_bytes() == saved and not host.asked


def test_a_download_that_fails_is_named_and_the_others_are_kept(folder, host, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_MB", 1)
    failures = {
        "gone.js": ((404, {}, b""), "The host answered 404"),
        "page.js": ("\n<!DOCTYPE html><p>Sign in", "The host sent a web page"),
        "short.js": ((200, {"Content-Length": 9}, b"a"), "The download was cut short"),
        "huge.js": ((200, {"Content-Length": 2 * 10**6}, b"a"), "It is over 1 MB"),
        "file.js": ((302, {"Location": folder.study_file.as_uri()}, b""), "The host answered 302"),
    }
    host.files = {f"/{name}": reply for name, (reply, _) in failures.items()} | {"/good.js": "a"}
    write_game(folder, "".join(f'<script src="{host.url}{e}"></script>' for e in host.files))
    write_game_study(folder)
    result = run("check", "--fetch")
    assert result.exit_code == 1
    for name, (_, said) in failures.items():
        assert f"{name}: {said}" in result.stderr
    assert [each.name for each in (folder.path / "my game").rglob("*.js")] == ["good.js"]
    assert "good.js" in folder.study_file.read_text("utf-8")


def test_each_of_several_games_gets_its_own_copies(folder, host):
    host.files = {"/one.js": "1", "/two.js": "2"}
    for name in ("one", "two"):
        write_game(folder, f'<script src="{host.url}/{name}.js"></script>', name)
    folder.study_file.write_text(
        '[design.factors]\ngame = ["one/index.html", "two/index.html"]', "utf-8"
    )
    assert run("check", "--fetch").exit_code == 0
    assert [copies_in(folder, each) for each in ("one", "two")] == [
        {"one.js": "1"},
        {"two.js": "2"},
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "marked",  # What is added stands between < and >.
    [
        '[Game]\nname = “a” # schön<\n\n[Game.copies]\n"u" = "f">\n',
        '[game.copies] # für uns\n"a" = "b"<\n"u" = "f">\n\n# Fragen\n[questions]',
        '[game]\n# copies = {}\ncopies = {< "u" = "f",> "a" = "b" }',
        '[game]\ncopies."a" = "b"<\ncopies."u" = "f">\n',
    ],
)
def test_the_study_file_stays_as_it_was_saved(tmp_path, marked, encoding):
    path, (before, rest) = tmp_path / "study.toml", marked.split("<")
    path.write_text(before + rest.split(">")[1], encoding, newline="\r\n")
    add_to_table(path, ["game", "copies"], {"u": "f"})
    assert path.read_bytes() == (before + rest.replace(">", "")).replace("\n", "\r\n").encode(
        encoding
    )
