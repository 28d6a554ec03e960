"""Which origin a web game is given, and what the study does for it."""

import pytest

from study_app.commands.serve import serve
from study_app.web.site import Reach
from study_app.workflow.playing.browser_attempts import dismiss_ended
from tests.support.browser_games import packed, sends, starts_trial, write_game, write_game_study
from tests.support.studies import run

PROXY = "--behind-proxy", "--game-port", 1


@pytest.fixture
def player(folder, visit):
    write_game_study(folder)
    return visit().gets_ready()


def test_a_ticket_is_admitted_only_while_its_attempt_is_live(folder, database, player, visit):
    ended, live = starts_trial(player), starts_trial(visit().gets_ready())
    dismiss_ended(database)
    assert folder.tickets.admitted() == {ended["ticket"], live["ticket"]}
    sends(player, ended, packed())
    dismiss_ended(database)
    assert folder.tickets.admitted() == {live["ticket"]}


def test_the_page_may_frame_the_front_alone_wherever_a_browser_can_reach_that(app, player):
    site, client = app.extensions["study"], player.transport.client
    name, port = site.cookie_name("participant"), site.keeper.ensure().port
    token, beside = client.get_cookie(name).value, Reach(gateway_is_beside=True)
    for reach, page, frames in [
        (Reach(), "http://localhost:5000", f"http://localhost:{port}"),
        (Reach(), "http://lab:5000", "'self'"),
        (beside, "http://lab:8000", f"http://lab:{port}"),
        (beside, "http://[::1]:8000", f"http://*:{port}"),
        (Reach(behind_proxy=True, gateway_is_beside=True), "http://lab", "'self'"),
        (Reach(games_url="https://games.lab"), "https://lab", "https://games.lab"),
        (Reach(games_url="https://lab"), "https://lab", None),
        (Reach(games_url="http://games.lab"), "https://lab", None),
    ]:
        site.reach = reach
        cookie = {"Cookie": f"{name}={token}"}
        reply = app.test_client(use_cookies=False).get("/play", base_url=page, headers=cookie)
        assert reply.status_code == (200 if frames else 503)
        assert not frames or f"frame-src {frames};" in reply.headers["Content-Security-Policy"]


def test_cookies_of_the_studys_names_that_a_game_adds_change_nothing(
    app, experimenter, player, visit
):
    site, stranger = app.extensions["study"], visit()

    def cookies(person):
        names = map(site.cookie_name, ("participant", "session"))
        return "; ".join(f"{n}={person.transport.client.get_cookie(n).value}" for n in names)

    def reaches(path, header, **more):
        return app.test_client(use_cookies=False).get(path, headers={"Cookie": header}, **more)

    junk = f"{site.cookie_name('participant')}=x; {site.cookie_name('session')}=x"
    stranger.submits().submits()
    for sent in (f"{cookies(stranger)}; %s", f"{junk}; %s; {junk}", 'a="; %s; b="'):
        assert reaches("/play", sent % cookies(player)).status_code == 200
        assert (
            reaches(
                "/dashboard", sent % cookies(experimenter), follow_redirects=True
            ).request.path.strip("/")
            == "dashboard"
        )
    moved = reaches("/play", f"{junk}; {junk}", base_url="http://localhost/lab")
    assert sum("Max-Age=0; Path=/" in each for each in moved.headers.getlist("Set-Cookie")) == 2


def test_with_one_origin_a_game_that_needs_its_own_is_refused(folder, app, visit, caplog):
    write_game(folder, "<script src=/game.js></script>", game_js="")
    write_game_study(folder)
    refused = run("serve", *PROXY)
    assert refused.exit_code == 1
    assert "loads /game.js from the root" in refused.output and "--games-url" in refused.output
    person = visit().gets_ready()
    app.extensions["study"].reach = Reach(behind_proxy=True)  # as if it was edited while served
    assert person.transport.request("/play")[0] == 503 and "--games-url" in caplog.text


def test_with_one_origin_each_player_keeps_the_copies_that_they_began_with(folder, app, visit):
    page = '<script src="https://cdn.example/lib.js"></script>'
    write_game(folder, page, old_js="", new_js="")
    app.extensions["study"].reach = Reach(behind_proxy=True)
    players = {}
    for copy in ("old.js", "new.js"):
        write_game_study(folder, more=f'[game.copies]\n"https://cdn.example/lib.js" = "{copy}"')
        players[copy] = visit().gets_ready()
    for copy, person in players.items():
        url = starts_trial(person)["game"]["url"]
        assert f'src="{url.replace("index.html", copy)}"' in person.transport.request(url)[2]


def test_the_games_url_is_an_origin_as_a_browser_writes_it():
    for typed, taken in [
        (" HTTPS://Games.Example.org:443/ ", "https://games.example.org"),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("http://[::1]:80", "http://[::1]"),
    ]:
        assert serve.make_context("serve", ["--games-url", typed]).params["games_url"] == taken
    for typed in (
        "games.example.org",
        "https://a/games",
        "https://a:x",
        "https://a; b",
        "ws://a",
        "",
    ):
        refused = run("serve", *PROXY, "--games-url", typed)
        assert refused.exit_code == 2 and "such as https://games.example.org" in refused.output
    assert "needs --game-port" in run("serve", "--games-url", "https://a").output
