"""Sound in a real Chromium. It is tapped at the loudspeaker, and timed by the audio clock."""

import pytest

from drizzle import Sound
from tests.support.browser_games import PROBE
from tests.support.browsing import goes_on, reaches, starts_game, violations
from tests.support.designs import write_design
from tests.support.listening import TAP
from tests.support.studies import exported
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

# Each way has a context of its own. The elements' is made with the first element.
WAYS = """async () => {
  const [plain, brief, routing] = [1, 2, 3].map(() => new AudioContext());
  const routed = new Audio("beep.wav");
  await tapped();
  const [tone, unwanted, last] = [plain, plain, brief].map((each) => new OscillatorNode(each));
  if (tone.connect(plain.destination) !== plain.destination) throw new Error("another destination");
  unwanted.connect(plain.destination);
  unwanted.disconnect(plain.destination);
  last.connect(brief.destination);
  last.onended = () => brief.close();
  const beep = await plain.decodeAudioData(await (await fetch("beep.wav")).arrayBuffer());
  tone.start(); // It goes on, so that even a page that stalls has a sound to count.
  last.start(brief.currentTime + 0.5);
  last.stop(brief.currentTime + 1);
  routed.play();
  routing.createMediaElementSource(routed).connect(routing.destination);
  document.body.insertAdjacentHTML("beforeend", "<video autoplay><source src=beep.wav></video>");
  speechSynthesis.speak(new SpeechSynthesisUtterance("Go"));

  const offline = new OfflineAudioContext(1, 2000, beep.sampleRate);
  const source = new AudioBufferSourceNode(offline, { buffer: beep });
  source.connect(offline.destination);
  source.start();
  return (await offline.startRendering()).getChannelData(0).some(Boolean);
}"""
NOTES_READINGS = """() => {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    window.hasToldItsLag ||= /"lags_ms":\\[\\d/.test(new TextDecoder().decode(data));
    send.call(this, data);
  };
}"""
BEEPING_GAME = """
from drizzle import Game, GameObject, Sound

class Beeper(GameObject):
    def on_key(self, key, pressed):
        if pressed:
            self.world.end("quit") if key == "q" else self.world.play_sound("beep")

class Beeping(Game):
    sounds = dict(beep=Sound.tones([(880, 0.1)]))

    def on_start(self, world):
        world.spawn(Beeper)
"""


@pytest.mark.parametrize(("sandboxed", "lag_ms"), [(False, 0), (True, 150)])
def test_each_way_for_a_web_game_to_sound_is_late_once(framed, opens, sandboxed, lag_ms):
    framed.browser.page.add_init_script(TAP)
    files = {"beep_wav": Sound.tones([(880, 0.1)]).wav}
    game = opens(PROBE, files, sandboxed=sandboxed, audio_lag_ms=lag_ms, routes_sound=True)
    game.presses("a")
    assert game.frame.evaluate(WAYS)
    game.waits_for("lags().length >= 4")
    assert game.value("lags()") == pytest.approx([lag_ms] * 4, abs=0.1)
    game.presses("q")
    got = framed.end()[1].measurements
    assert got.audio_lag_p50_ms == pytest.approx(lag_ms, abs=0.1)
    assert (got.delayed_sounds > 0, got.undelayed_sounds, got.game_errors) == (True, 1, 0)


def test_someone_counts_the_beeps_and_then_hears_a_streamed_game_late(folder, serve, page):
    (folder.path / "beeping.py").write_text(BEEPING_GAME, "utf-8")
    check = "[check]\nkeyboard = false\nmin_frame_rate_fps = 0\nmax_rtt_ms = 2000"
    write_design(folder, "", "audio_lag_ms = [200]", check, name="beeping.py", session_seconds=600)
    page.goto(serve().url)
    goes_on(page, "consent")
    goes_on(page, "check")
    page.wait_for_selector("#sound button:focus")
    assert violations(page) == []
    page.evaluate("""() => {
      window.pitches = [];
      OscillatorNode.prototype.start = function () { pitches.push(this.frequency.value); };
      OscillatorNode.prototype.stop = () => {};
    }""")
    page.keyboard.press("Enter")
    pitches = page.evaluate("pitches")
    for pitch in dict.fromkeys(pitches):
        page.keyboard.press("Tab")
        page.keyboard.type(str(pitches.count(pitch)))
    page.keyboard.press("Enter")
    reaches(page, "instructions")
    page.add_init_script(TAP)
    # Our pages load scripts only from the study, and the tap's recorder is not there.
    page.context.new_cdp_session(page).send("Page.setBypassCSP", {"enabled": True})
    goes_on(page, "play")
    page.evaluate(NOTES_READINGS)
    starts_game(page)
    page.evaluate("tapped()")
    # A press in the countdown makes no sound yet.
    eventually(lambda: page.keyboard.press("a", delay=500) or page.evaluate("lags().length"))
    assert page.evaluate("lags()[0]") == pytest.approx(200, abs=0.1)
    page.wait_for_function("() => window.hasToldItsLag")
    page.keyboard.press("q")
    reaches(page, "rate")
    [row] = exported()
    assert float(row["audio_lag_p50_ms"]) == pytest.approx(200, abs=0.1)
    assert int(row["delayed_sounds"]) > 0 and "audio_lag_off" not in row["flags"]
