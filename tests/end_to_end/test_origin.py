"""What an origin of its own gives a game, and what it keeps from it, in a real Chromium."""

import gzip
import itertools
import select
import socket

import pytest

from tests.support.browser_games import write_game, write_game_study
from tests.support.browsing import gets_ready, goes_on, reaches, statuses
from tests.support.live import free_port
from tests.support.studies import exported, stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

# Each trial notes what it finds, and fills every store. It then goes to its next page, and reloads that.
FIRST_PAGE = '<!doctype html><p>First</p><script type="module" src="/code/first.js"></script>'
FIRST_SCRIPT = """
const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
const left = [localStorage.length, sessionStorage.length, document.cookie.length];
left.push((await indexedDB.databases()).length);
if (isSecureContext) {
  const files = await navigator.storage.getDirectory();
  left.push((await caches.keys()).length, (await Array.fromAsync(files.keys())).length);
  await (await caches.open("kept")).add("/level.json");
  await files.getFileHandle("save", { create: true });
}
drizzle.metric("left", left.reduce((a, b) => a + b));
await done(indexedDB.open("saves"));
localStorage.best = sessionStorage.best = 7;
document.cookie = "best=7; path=/levels; max-age=9999";

const worker = new Worker("work.js");
const shared = crossOriginIsolated && new Int32Array(new SharedArrayBuffer(4));
worker.postMessage(shared);
drizzle.metric("worked", await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data))));
drizzle.metric("shared", shared && shared[0]);
drizzle.metric("unity", await (await fetch("build.data.gz")).text());
drizzle.metric("bytes", (await (await fetch("large.pck")).arrayBuffer()).byteLength);
const fetched = () => performance.getEntriesByType("resource").find((each) => each.name.endsWith(".pck"));
while (!fetched()) await new Promise((resolve) => setTimeout(resolve));
drizzle.metric("downloaded", fetched().transferSize > 1e6);
location = "levels/";
"""
WORKER = """onmessage = async ({ data }) => {
  if (data) Atomics.store(data, 0, 3);
  postMessage((await (await fetch("level.json")).json()).size);
}"""
NEXT_PAGE = """<!doctype html><p>Next</p><script>
if (sessionStorage.again) {
  drizzle.metric("kept", [localStorage.best, sessionStorage.best, document.cookie].join());
  addEventListener("keydown", () => drizzle.end());
} else location.reload(sessionStorage.again = true);
</script>"""


def ends_by_a_key(page, folder, number):
    def has_ended():
        page.keyboard.press("q")
        return [each.status for each in stored(folder)].count("completed") >= number

    eventually(has_ended, 90)


@pytest.mark.parametrize("host", ["lab.test", "[::1]"])
def test_a_game_has_all_that_a_page_has_and_each_trial_starts_empty(folder, serve, page, host):
    write_game(
        folder,
        start_html=FIRST_PAGE,
        code__first_js=FIRST_SCRIPT,
        work_js=WORKER,
        level_json='{"size": 5}',
        build_data_gz=gzip.compress(b"unpacked"),
        large_pck=bytes(2 * 10**6),
        levels__index_html=NEXT_PAGE,
    )
    write_game_study(
        folder, "input_lag_ms = [0]", "[design]\ntrials = 2", name="my game/start.html"
    )
    served = serve(*["--host", "::1"] * (host == "[::1]"))
    gets_ready(page, f"http://{host}:{served.port}/")
    page.evaluate("localStorage.ours = sessionStorage.ours = 1; document.cookie = 'other=1'")
    page.keyboard.press("Enter")
    ends_by_a_key(page, folder, 2)
    reaches(page, "rate")
    assert page.evaluate("[localStorage.ours, sessionStorage.ours]") == ["1", "1"]
    assert "other=1" in page.evaluate("document.cookie")
    eventually(lambda: not folder.tickets.admitted())

    shared = "0" if host == "lab.test" else "3"  # Threads need https or loopback.
    expected = {"left": "0", "worked": "5", "shared": shared, "unity": "unpacked"}
    expected |= {"bytes": "2000000", "kept": "7,7,best=7"}
    trials = exported("--table", "trials")
    assert [{name: row[name] for name in expected} for row in trials] == [expected] * 2
    assert [row["downloaded"] for row in trials] == ["1", "0"]


# Every way to send something to an address, from the game's page, a fresh realm and a worker.
TRIES = """async (url) => {
  const settled = (made) =>
    new Promise((done) => (made.onerror = made.onload = made.onopen = made.onmessage = done));
  const added = (name, fields) =>
    document.body.appendChild(Object.assign(document.createElement(name), fields));
  const fresh = added("iframe").contentWindow;
  const inWorker = `fetch("${url}", { mode: "no-cors" }).finally(() => postMessage(0))`;
  const ways = [
    () => fetch(url, { mode: "no-cors", credentials: "include", method: "POST" }),
    () => fresh.fetch(url, { mode: "no-cors", credentials: "include" }),
    () => settled(new WebSocket(url.replace("http", "ws"))),
    () => settled(new EventSource(url)),
    () => settled(new Worker(URL.createObjectURL(new Blob([inWorker])))),
    () => settled(added("img", { src: url })),
    () => settled(added("iframe", { src: url })),
    () => added("object", { data: url }),
    () => added("link", { rel: "prefetch", href: url }),
    () => added("a", { href: url, target: "_top" }).click(),
    () => navigator.sendBeacon(url),
    () => open(url),
    () => (top.location = url),
  ];
  for (const way of ways) await Promise.resolve().then(way).catch(() => {});
}"""
LEAVES = (
    "location = url",
    "document.body.appendChild(Object.assign(document.createElement('form'), { action: url })).submit()",
)
KNOWS = """() => {
  const fresh = document.body.appendChild(document.createElement("iframe")).contentDocument;
  return JSON.stringify([name, document.referrer, fresh.cookie, location, performance.getEntries()]);
}"""
PLANTS = """(cookies) => {
  const fresh = document.body.appendChild(document.createElement("iframe")).contentDocument;
  for (const { name, value } of cookies) {
    for (const path of ["/", "/game", "/play", "/rate", "/dashboard", "/mine.txt"]) {
      fresh.cookie = document.cookie = `${name}=${name.includes("front") ? "guess" : value}; path=${path}`;
    }
    fresh.cookie = `${name}=junk; path=/; domain=lab.test`;
  }
}"""


def plays(context, url):
    context.set_default_timeout(60_000)
    gets_ready(page := context.new_page(), url)
    page.keyboard.press("Enter")
    return page, page.wait_for_selector("iframe[aria-busy=false]").content_frame()


def stays_in(page, game, targets):
    """The shim would end a game for some of these, so they are tried on a page that has only the policy."""
    answered, bare = [], f"{game.url}mine.txt"
    page.context.on("response", lambda response: answered.append(response.url))
    leaves = "(url) => { location = url; return new Promise((done) => setTimeout(done, 100)) }"
    game.evaluate(leaves, targets[0])
    assert game.evaluate("Boolean(drizzle)")
    for target, way in itertools.product(targets, LEAVES):
        page.evaluate("(url) => void (document.querySelector('iframe').src = url)", bare)
        page.frame_locator("iframe").get_by_text("first").wait_for()
        game.evaluate(TRIES, target)
        with page.expect_event("framenavigated", lambda frame: frame == game):  # to the refusal
            game.evaluate(f"(url) => void setTimeout(() => {way})", target)
    assert bare in answered and not [each for each in answered if "reached" in each]


def test_a_game_reaches_nothing_but_its_own_files(folder, serve, chromium):
    page_of_game = "<p>A game</p><script>addEventListener('keydown', () => drizzle.end())</script>"
    write_game(folder, page_of_game, mine_txt="first")
    write_game_study(folder, "input_lag_ms = [0]")
    served = serve()
    url = f"http://www.lab.test:{served.port}/"
    with (
        chromium.new_context() as first,
        chromium.new_context() as second,
        socket.create_server(("127.0.0.1", 0)) as another_host,
    ):
        earlier = plays(first, url)
        write_game(folder, page_of_game, mine_txt="second")
        page, game = plays(second, url)
        dashboard = second.new_page()
        dashboard.goto(f"{url}dashboard")
        dashboard.fill("#password", served.password)
        dashboard.keyboard.press("Enter")
        dashboard.get_by_text("P002").first.wait_for()

        for reading in ("parent.document", "parent.location.href", "parent.localStorage"):
            assert game.evaluate(f"try {{ {reading} }} catch (e) {{ e.name }}") == "SecurityError"
        before, known = second.cookies(), game.evaluate(KNOWS)
        secrets = [each["value"] for each in before] + [each.ticket for each in stored(folder)]
        assert not [each for each in secrets if each in known]
        assert game.evaluate("'serviceWorker' in navigator") is False

        # It is even given another participant's cookies to plant, and the study restarts meanwhile.
        game.evaluate(PLANTS, first.cookies())
        after = second.cookies()
        assert all(each in after for each in before) and len(after) > len(before)
        served.kill_everything()
        serve("--port", served.port)
        assert game.evaluate("fetch('/mine.txt').then((reply) => reply.text())") == "second"
        dashboard.reload()
        dashboard.get_by_text("P002").first.wait_for()
        page.bring_to_front()
        ends_by_a_key(page, folder, 1)
        reaches(page, "rate")
        goes_on(page, "done", responsiveness=3, consistency=3)
        assert [row["participant"] for row in exported() if row["responsiveness"]] == ["P002"]

        elsewhere = f"http://other.test:{another_host.getsockname()[1]}/reached"
        stays_in(*earlier, [elsewhere, f"{url}dashboard/reached"])
        # Chromium may connect before it asks the policy, but it must send nothing.
        while select.select([another_host], [], [], 0)[0]:
            with another_host.accept()[0] as early:
                assert not select.select([early], [], [], 0)[0] or not early.recv(100)


def test_a_front_that_cannot_have_its_cookie_fails_the_game_and_says_why(folder, serve, page):
    write_game_study(folder, "input_lag_ms = [0]")
    port = free_port()
    served = serve("--game-port", port, "--games-url", f"http://elsewhere.test:{port}")
    gets_ready(page, served.url)
    page.keyboard.press("Enter")
    eventually(lambda: statuses(page, folder) == ["failed"])
    assert "same domain" in stored(folder)[0].detail
