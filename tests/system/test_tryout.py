"""`check --play` and `drizzle play` in real browsers, and the copies and server names that they use."""

import shutil

import pytest

from study_app.design.reading.files import STARTER
from tests.support.browser_games import write_game, write_game_study
from tests.support.framed import Framed, InChromium
from tests.support.other_host import other_host
from tests.support.studies import run

pytestmark = pytest.mark.system

DRAWS = """<canvas id=view></canvas><script>
view.getContext("2d").fillStyle = "lime"; view.getContext("2d").fillRect(9, 9, 50, 50)</script>"""
ENDS_AT_AN_ANSWER = """void (drizzle.metric = new Proxy(drizzle.metric, {
  apply: (real, _, all) => (real(...all), drizzle.end()),
}))"""
COPIES = {
    "tag.js": "got.push('tag')",
    "added.js": "got.push('added')",
    "written.js": "got.push('written')",
    "deep/main.js": "import{a}from'../core.js';export*from'/root.js';got.push(a)",
    "core.js": "export const a = 'relative'",
    "root.js": "got.push('rooted')",
    "mapped/a.js": "got.push('mapped')",
    "late.js": "got.push('late')",
    "data.json": '"data"',
    "worker.js": "postMessage('worker')",
    "sheet.css": "@import 'deep/inner.css';",
    "deep/inner.css": "body { --a: inner }",
    "added.css": "body { --b: style }",
}
USES = """<!doctype html><script>got = []; host = "HOST"</script>
<link rel=stylesheet href="HOST/sheet.css">
<script src="BARE/tag.js?v=2" integrity="sha256-AAAA" crossorigin></script>
<script>document.write(`<script src="${host}/written.js"><\\/script>`)</script>
<script type=importmap>{"imports": {"lib/": "HOST/mapped/"}}</script>
<body><p>A game<script type=module>
import "HOST/deep/main.js";
import "lib/a.js";
const event = (target, type) => new Promise((done) => target.addEventListener(type, done));
const added = (name, more) => document.head.appendChild(Object.assign(document.createElement(name), more));
await import(host + "/late.js");
await event(added("script", { src: host + "/added.js", integrity: "sha256-AAAA" }), "load");
got.push(await (await fetch(new Request(host + "/data.json"))).json());
const request = new XMLHttpRequest();
request.open("GET", host + "/data.json");
request.send();
await event(request, "load");
got.push(request.responseText, (await event(new Worker("own.js"), "message")).data);
added("style", { textContent: `@import url(${host}/added.css);` });
const styled = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
while (!styled("--b")) await new Promise(requestAnimationFrame);
got.push(styled("--a"), styled("--b"));
window.isDone = true;
</script>"""


@pytest.fixture
def framed(chromium):
    with chromium.new_context(viewport={"width": 1040, "height": 768}) as context:
        context.set_default_timeout(60_000)
        framed = Framed(InChromium(context.new_page()))
        yield framed
        framed.close()


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_copy_is_served_however_the_game_asks_for_it(framed, tmp_path, sandboxed):
    with other_host() as host:
        page = USES.replace("HOST", host.url).replace("BARE", host.url.removeprefix("http:"))
        # In the sandbox, a worker's address must be written out.
        rest = "" if sandboxed else "' + '"
        files = {"index.html": page, "own.js": f"importScripts('{host.url}/{rest}worker.js')"}
        names = {path: f"{number} {path.replace('/', '-')}" for number, path in enumerate(COPIES)}
        for name, text in (files | {names[path]: code for path, code in COPIES.items()}).items():
            (tmp_path / name).write_text(text, "utf-8")
        copies = [f"{host.url}/{path}={name}" for path, name in names.items()]
        game = framed.opens(tmp_path / "index.html", sandboxed=sandboxed, web={"copies": copies})
        game.waits_for("window.isDone")
        assert " ".join(game.value("got")) == (
            'tag written rooted relative mapped late added data "data" worker inner style'
        )
        assert not host.asked


def test_the_presets_game_is_played_alone_by_a_name_of_its_server(framed, tmp_path):
    game = shutil.copytree(STARTER / "networked-game" / "my-game", tmp_path / "game")
    page = (game / "index.html").read_text("utf-8")
    named = page.replace(
        '${location.origin.replace("http", "ws")}', "ws://${location.hostname}:2567"
    )
    assert named != page
    (game / "index.html").write_text(named, "utf-8")
    web = {"server": "python server.py --results {results}", "server_names": ["localhost:2567"]}
    browser = framed.opens(game / "index.html", web=web, latency_ms=120)
    browser.is_playing()
    browser.value(ENDS_AT_AN_ANSWER)
    browser.presses("ArrowRight")
    _, result = framed.end()
    assert (result.status, result.score, result.metrics["rings"]) == ("completed", 0, 0)
    assert min(result.metrics["response_ms"], result.measurements.rtt_p50_ms) >= 120


def test_check_plays_the_preset_and_stores_nothing(folder):
    run("init", "--preset", "networked-game")
    result = run("check", "--play")
    assert result.exit_code == 0, result.output
    for said in ("It drew.", "It took input.", "It reached its server.", "Nothing failed to load."):
        assert said in result.stdout
    assert not folder.has_data and not (folder.path / "attempts").exists()


@pytest.mark.skipif(not shutil.which("firefox"), reason="Firefox is not on PATH")
def test_check_says_what_a_game_lacks(folder):
    with other_host() as host:
        write_game(
            folder, f'{DRAWS}<img src=gone.png><script async src="{host.url}/a.js"></script>'
        )
        write_game_study(folder)
        result = run("check", "--play", "--browser", "firefox")
        assert not host.asked
    assert result.exit_code == 1 and "nobody could play it" in result.stderr
    for said in ("It drew.", "It took no input.", "not load gone.png", f"not load {host.url}/a.js"):
        assert said in result.stdout
