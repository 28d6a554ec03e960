"""What a game gets of a real pointer and keyboard. A busy machine adds lag, so these check its floor."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from scripts.bench.desktop import open_desktop
from tests.support.browser_games import write_game
from tests.support.framed import Framed, InChromium

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(
        not all(map(shutil.which, ("Xvfb", "xdotool", "chromium"))),
        reason="Needs Xvfb, xdotool and Chromium",
    ),
]

# It runs even before the shim, and notes what the device gave.
REAL = """window.real = [];
for (const type of ["pointermove", "pointerdown", "pointerup"]) {
  addEventListener(type, (event) => {
    const each = type === "pointermove" ? event.getCoalescedEvents() : [event];
    if (event.isTrusted) real.push(...each.map(({ clientX, timeStamp }) => [type, clientX, timeStamp]));
  }, true);
}"""
PAGE = """<!doctype html>
<style>body > * { position: absolute; left: 20px; width: 60px; height: 60px; margin: 0 }</style>
<div id=card onmousedown="this.draggable = true" style="top: 20px; background: teal">card</div>
<img id=picture src=tile.svg style="top: 100px">
<div id=stuck draggable=true onmousedown="return false" style="top: 180px">stuck</div>
<div id=basket style="left: 240px; top: 20px; height: 220px; background: silver"></div>
<input id=slider type=range value=0 style="top: 260px">
<div id=list style="top: 340px; overflow-y: scroll"><p style="height: 900px">list</div>
<canvas id=view style="top: 420px; background: navy"></canvas>
<script>
window.seen = [];
const note = (...what) => seen.push([...what, performance.now()]);
addEventListener("dragstart", ({ dataTransfer, target }) => dataTransfer.setData("text/plain", target.id));
basket.ondragover = () => false;
basket.ondrop = ({ dataTransfer }) => note("drop", dataTransfer.getData("text/plain"));
addEventListener("dragend", ({ dataTransfer }) => note("dragend", dataTransfer.dropEffect));
addEventListener("mouseup", ({ clientX }) => note("mouseup", clientX));
addEventListener("pointerdown", ({ clientX }) => note("pointerdown", clientX));
addEventListener("pointermove", (event) => {
  for (const { clientX } of event.getCoalescedEvents()) note("pointermove", clientX);
});
window.movement = 0;
addEventListener("mousemove", ({ movementX }) => (movement += movementX));
view.onclick = () => view.requestPointerLock();
onkeydown = ({ key }) => (key === "q" ? drizzle.end() : key === "x" && document.exitPointerLock());
</script>"""
TILE = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'><path d='M0 0h1v1H0z'/></svg>"


@pytest.fixture(scope="module")
def desktop():
    with sync_playwright() as playwright, open_desktop(playwright) as desktop:
        desktop.page.set_default_timeout(60_000)
        desktop.page.add_init_script(REAL)
        yield desktop


@pytest.fixture
def framed(desktop):
    framed = Framed(InChromium(desktop.page))
    yield framed
    framed.close()


@pytest.fixture
def opens(framed, folder):
    def opens(**local):
        write_game(folder, PAGE, tile_svg=TILE)
        game = framed.opens(folder.path / "my game" / "index.html", **local)
        game.is_playing()
        return game

    return opens


def drags(desktop, x, y, to_x, to_y):
    desktop.moves(x, y)
    desktop.does("mousedown 1")
    for share in (0.1, 0.5, 1):
        desktop.moves(x + share * (to_x - x), y + share * (to_y - y))
    desktop.does("mouseup 1")


def seen(game, *kinds):
    return [each for each in game.value("seen") if each[0] in kinds]


def test_every_sample_of_a_move_is_late_and_keeps_its_place_among_presses(desktop, framed, opens):
    game = opens(input_lag_ms=10)
    desktop.moves(400, 300)
    game.waits_for("seen.at(-1)?.[1] === 400")
    game.value("real.length = seen.length = movement = 0")
    sweep = "mousemove_relative 1 0 sleep 0.002 " * 100
    desktop.does(f"{sweep} click 1 {sweep}")
    game.waits_for("seen.at(-1)?.[1] === 600")
    real = [each for each in game.value("real") if each[0] != "pointerup"]
    got = seen(game, "pointermove", "pointerdown")
    assert [each[:2] for each in got] == [each[:2] for each in real]
    assert min(late[2] - given[2] for late, given in zip(got, real, strict=True)) >= 9.8
    assert game.value("movement") == 200
    desktop.does("key q")
    log, result = framed.end()
    assert sum(each.dx for each in log.inputs if each.kind == "move" and each.x > 400) == 200
    assert result.measurements.move_lag_p50_ms >= 9.8 and not log.undelayed_inputs


def test_drops_are_late_and_what_cannot_be_is_counted(desktop, framed, opens):
    game = opens(input_lag_ms=300)
    for y, to_x in [(50, 270), (130, 270), (50, 500), (210, 270)]:
        drags(desktop, 50, y, to_x, y)
    game.waits_for("seen.some(([type]) => type === 'mouseup')")
    assert [each[:2] for each in seen(game, "drop", "dragend", "mouseup")] == [
        *(["drop", "card"], ["dragend", "copy"], ["drop", "picture"], ["dragend", "copy"]),
        *(["dragend", "none"], ["mouseup", 270]),
    ]
    released = [at for kind, _, at in game.value("real") if kind == "pointerup"]
    assert all(at - released[n] >= 299.8 for n, (*_, at) in enumerate(seen(game, "drop")))

    desktop.moves(40, 370)
    desktop.does("click 5")
    game.waits_for("list.scrollTop > 0")
    scrolled = game.value("list.scrollTop")
    desktop.moves(73, 394)
    desktop.does("click 1")
    game.waits_for(f"list.scrollTop > {scrolled}")
    desktop.moves(70, 290)
    desktop.does("click 1 key q")
    assert framed.end()[1].measurements.undelayed_inputs == 2  # the bar and the slider


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_lock_counts_as_lost_unless_the_game_gave_it_up(desktop, framed, opens, sandboxed):
    game = opens(sandboxed=sandboxed)
    game.page.evaluate("""window.escapes = 0;
      addEventListener("message", ({ data }) => (escapes += data.drizzle?.type === "escape"))""")
    for key in ("x", "Escape"):
        desktop.moves(50, 450)
        desktop.does("click 1")
        game.waits_for("document.pointerLockElement")
        desktop.does(f"key {key}")
        game.waits_for("!document.pointerLockElement")
    game.page.wait_for_function("escapes")
    game.value("""new Promise((done) => {
      document.onpointerlockerror = () => done();
      document.createElement("p").requestPointerLock().catch(() => {});
    })""")
    desktop.does("key q")
    assert framed.end()[1].measurements.pointer_lock_losses == 2  # Esc, and the refusal
    assert game.page.evaluate("escapes") == 1
    game.page.wait_for_timeout(1500)  # After Esc, Chromium refuses every lock for 1.25 s.
