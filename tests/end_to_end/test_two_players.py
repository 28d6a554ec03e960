"""The preset `two-players`, taken from consent to the last page in two real browsers."""

import pytest

from tests.support.actors import DEMOGRAPHICS
from tests.support.browsing import goes_on, reaches, statuses
from tests.support.framed import InChromium
from tests.support.parties import write_preset
from tests.support.studies import exported, stored
from tests.support.waiting import eventually

pytestmark = pytest.mark.system
# It steers by the game's own messages and keys. Its aim varies, so that no lag makes it circle for ever.
STEERS = """window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    if (!url.endsWith("/play")) return;
    this.addEventListener("message", ({ data }) => {
      const { own, ring } = JSON.parse(data);
      window.hasRing = String(ring) !== (window.firstRing ??= String(ring));
      const [dx, dy, near] = [ring[0] - own.at[0], ring[1] - own.at[1], 30 * Math.random()];
      for (const [way, far] of Object.entries({ Right: dx, Left: -dx, Down: dy, Up: -dy })) {
        const type = window.wantsRing && !hasRing && far > near ? "keydown" : "keyup";
        if (type === (this[way] ?? "keyup")) continue;
        dispatchEvent(new KeyboardEvent((this[way] = type), { code: `Arrow${way}` }));
      }
    });
  }
}"""


def test_two_people_play_a_whole_study_at_40_and_220_ms(folder, serve, page):
    more = "[design]\nrepetitions = 2\n[network]\ntolerance_ms = 2000"
    write_preset(folder, 40, 220, more)
    url = serve().url
    with page.context.browser.new_context(viewport=page.viewport_size) as context:
        context.set_default_timeout(60_000)
        pages, shown = [page, context.new_page()], [[], []]

        def all_reach(step):
            for each, seen in zip(pages, shown, strict=True):
                reaches(each, step)
                seen.append(each.content())

        for each, seen in zip(pages, shown, strict=True):
            each.add_init_script(STEERS)
            each.goto(url)
            goes_on(each, "consent")
            goes_on(each, "demographics")
            goes_on(each, "instructions", **DEMOGRAPHICS)
            goes_on(each, "lobby" if each is page else "play")
            seen.append(each.content())
        for played in (0, 2):
            all_reach("play")
            for each in pages:
                each.keyboard.press("Enter")
            eventually(lambda at=played: statuses(page, folder)[at:] == ["playing"] * 2)
            games = [InChromium(each) for each in pages]
            assert [each.value("[drizzle.seat, drizzle.players]") for each in games] == [
                [1, 2],
                [2, 2],
            ]
            for each, game, seen in zip(pages, games, shown, strict=True):
                seen += [each.content(), game.value("window.name")]
            nearer = min(stored(folder)[played:], key=lambda e: e.treatment.network.latency_ms)
            games[nearer.seat - 1].value("window.wantsRing = true")
            for game in games:
                game.waits_for("hasRing")
                game.value("drizzle.end()")
            all_reach("rate")
            for seat, each in enumerate(pages, 1):
                answers = {
                    "responsiveness": 3,
                    "q_fair": seat,
                    "q_blames_own": 1,
                    "q_blames_other": 7,
                }
                goes_on(each, "done" if played else "play", **answers)
        all_reach("done")

    assert "P002" not in "".join(shown[0]) and "P001" not in "".join(shown[1])
    rows = exported()
    assert {(row["party"], row["participant_status"], row["bots"]) for row in rows} == {
        ("PARTY001", "finished", "0")
    }
    for seat in "12":
        own = [row for row in rows if row["seat"] == seat]
        assert [(row["participant"], row["q_fair"]) for row in own] == [(f"P00{seat}", seat)] * 2
        assert {row["latency_ms"] for row in own} == {"40", "220"}
    for position in "12":
        near, far = sorted(
            (row for row in rows if row["position"] == position), key=lambda e: int(e["latency_ms"])
        )
        assert near["match"] == far["match"] == f"MATCH000{position}"
        assert [(row["latency_ms"], row["other_latency_ms"]) for row in (near, far)] == [
            ("40", "220"),
            ("220", "40"),
        ]
        assert float(near["rtt_p50_ms"]) >= 39.5 and float(far["rtt_p50_ms"]) >= 219.5
        assert int(near["rings"]) >= 1 and (far["rings"], far["score"]) == ("0", "0")
        assert int(near["score"]) == int(near["rings"]) - int(near["mines_hit"])
        assert float(near["won"]) + float(far["won"]) == 1
