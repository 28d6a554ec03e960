"""What is pinned of a game that has a server."""

import hashlib
import os
import sys
import venv

import pytest

from drizzle.browser_games import Store, mentions, scan, scan_with_server, server_files
from drizzle.errors import GameError
from tests.support.programs import LISTENS, matches_in, write_server
from tests.support.studies import run

with_links = pytest.mark.skipif(sys.platform == "win32", reason="links need special rights there")


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, "utf-8")


def test_a_game_with_no_server_keeps_the_version_that_it_was_pinned_at(tmp_path):
    write(tmp_path, "a.js", ".hidden")
    listing = b'{"files":{"a.js":"%b"},"format":1}' % hashlib.sha256(b"a.js").hexdigest().encode()
    assert scan(tmp_path).version == hashlib.sha256(listing).hexdigest()[:32]


def test_hidden_files_are_kept_for_the_server_and_never_served(tmp_path):
    game, store = tmp_path / "game", Store(tmp_path / "pinned")
    hidden = {".env", ".output/main.js", "node_modules/.bin/x", "venv/pyvenv.cfg", "venv/lib/a.py"}
    write(game, "index.html", "node_modules/a/a.js", *hidden)
    found = scan_with_server(game, tmp_path)
    store.keep(found)
    for files in (found, store.find(found.version)):
        assert set(files.paths) == set(files.hashes) == {"index.html", "node_modules/a/a.js"}
        assert all(files.sources[name].read_text("utf-8") == name for name in hidden)


def test_running_it_by_hand_is_no_edit_but_a_change_to_a_package_is(tmp_path, monkeypatch):
    def version():
        return scan_with_server(game, tmp_path).version

    game = tmp_path / "game"
    write(game, "server.py", "node_modules/a/a.js")
    versions = [version()]
    write(
        game, "__pycache__/a.pyc", "node_modules/.cache/a", ".git/HEAD", "server.log", ".a.py.swp"
    )
    (game / "server.py").chmod(0o755)
    assert version() == versions[0]
    write(game, "node_modules/b/b.js")
    versions.append(version())
    monkeypatch.setattr(server_files, "_PACKAGES_FRESH_S", 0)
    (game / "node_modules/a/a.js").write_bytes(b"patched")
    assert len({*versions, version()}) == 3


def test_packages_above_the_game_are_part_of_it_only_inside_the_study(tmp_path):
    home, game = tmp_path / "study", tmp_path / "study/games/one"
    write(tmp_path, "study/games/one/server.js", "node_modules/far.js")
    assert set(scan_with_server(game, home).sources) == {"server.js"}
    write(home, "games/node_modules/near.js")
    assert set(scan_with_server(game, home).sources) == {"server.js", "node_modules/near.js"}


def test_a_package_is_not_taken_to_read_an_option(tmp_path):
    write(tmp_path, "game/node_modules/drizzle.options.speed/a.js", "game/drizzle.options.size.js")
    files = scan_with_server(tmp_path / "game", tmp_path)
    assert (mentions(files, "size"), mentions(files, "speed")) == (True, False)


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(server_files, "MOST_FILES", 1)
    write(tmp_path, "game/node_modules/a", "game/node_modules/b")
    with pytest.raises(GameError, match="has over 1 files"):
        scan_with_server(tmp_path / "game", tmp_path)


@with_links
def test_a_link_that_leads_out_or_nowhere_is_named(tmp_path):
    write(tmp_path, "game/server.js")
    (tmp_path / "game/node_modules").symlink_to(tmp_path / "gone")
    with pytest.raises(GameError, match="which is not there"):
        scan_with_server(tmp_path / "game", tmp_path)
    write(tmp_path, "gone/a.js", "secret.key")
    (tmp_path / "game/key").symlink_to(tmp_path / "secret.key")
    with pytest.raises(GameError, match="Nothing outside"):
        scan_with_server(tmp_path / "game", tmp_path)


@with_links
def test_links_and_an_environment_are_the_same_version_after_a_restore_and_still_run(
    folder, tmp_path, monkeypatch
):
    run("init")
    code = """
import only_here
names = ".bin/a", "a/cli", "shared/rules", "linked/own"
answer = lambda: [os.path.relpath(os.path.realpath(f"node_modules/{n}", strict=True)) for n in names]
"""
    game, elsewhere = write_server(folder.path, code + LISTENS), tmp_path / "elsewhere"
    packages = elsewhere / "packages"
    write(game, "shared/rules")
    write(elsewhere, "packages/.pnpm/a@1/cli", "packages/.bin/b", "library/own")
    (game / "saves").mkdir()
    (game / "same").symlink_to("shared")
    (game / "node_modules").symlink_to(packages)
    (packages / "a").symlink_to(".pnpm/a@1")
    (packages / ".bin/a").symlink_to("../a/cli")
    (packages / "shared").symlink_to(game / "shared")
    (packages / "linked").symlink_to("../library")
    venv.create(game / ".venv", symlinks=True)
    (next(game.glob(".venv/lib/*/site-packages")) / "only_here.py").touch()
    files = scan_with_server(game, folder.path)
    folder.pinned.keep(files)

    assert run("backup", tmp_path / "b.zip").exit_code == 0
    elsewhere.rename(tmp_path / "gone")
    monkeypatch.setenv("DRIZZLE_INSTANCE", os.fspath(home := tmp_path / "new"))
    assert run("restore", tmp_path / "b.zip").exit_code == 0
    assert scan_with_server(home / "game", home).version == files.version
    with matches_in(home) as matches:
        assert matches.plays("python", "server.py", version=files.version) == [
            *["node_modules/.pnpm/a@1/cli"] * 2,
            *("shared/rules", "node_modules/linked/own"),
        ]
