import base64
import io

import numpy as np
import pytest
from PIL import Image

from drizzle.display.raster import Raster
from drizzle.match.output import RECORDING_FILE
from drizzle.match.recording import Recording, replay
from tests.support.browsing import gets_ready, goes_on, reaches
from tests.support.studies import exported, stored, write_study

# Keeps the first frame from tick 10 on, as it is reported, and counts the sounds played.
SPY = """
const send = WebSocket.prototype.send;
let kept = false;
WebSocket.prototype.send = function (data) {
  const tick = Number(/"shown","tick":(\\d+)/.exec(new TextDecoder().decode(data))?.[1]);
  if (tick >= 10 && !kept) {
    kept = true;
    sessionStorage.frame = JSON.stringify([tick, document.querySelector("canvas").toDataURL()]);
  }
  send.call(this, data);
};
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
  sessionStorage[this.loop ? "music" : "effect"] = this.buffer.duration;
  start.call(this);
};
"""


@pytest.mark.system
def test_cells_images_and_video_show_the_servers_frame_in_chromium(folder, serve, page):
    """The other modes decode to cells too, and tests/js holds them to the same cells.

    In Chinese, the score's label comes from the match's own glyphs.
    """
    modes = ["sprites", "image", "video"]
    write_study(folder, f"streaming = {modes}", 'language = "zh"', session_seconds=0.8)
    page.add_init_script(SPY)
    gets_ready(page, serve().url)
    for position, row in enumerate(exported(), 1):
        page.keyboard.press("Enter")
        page.keyboard.down("Space")
        reaches(page, "rate")
        page.keyboard.up("Space")
        tick, url = page.evaluate("JSON.parse(sessionStorage.frame)")
        shown = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")
        data = (folder.attempt("P001", position, 1) / RECORDING_FILE).read_bytes()
        scene = list(replay(Recording.from_bytes(data)))[tick]
        assert scene.glyphs
        expected = Raster().draw(scene.grid(), scene.glyphs)
        error = np.asarray(shown, float) - expected
        if row["streaming"] in ("image", "video"):
            assert 10 * np.log10(255**2 / np.square(error).mean()) > 34, row["streaming"]
        else:
            assert abs(error).max() <= 2, row["streaming"]
        goes_on(page, "play" if position < len(modes) else "done", responsiveness=1, consistency=1)
    assert page.evaluate("sessionStorage.music > 3 && sessionStorage.effect < 1")


@pytest.mark.system
def test_a_browser_without_webcodecs_is_told_before_the_session(folder, serve, page):
    write_study(folder, "streaming = ['graphics', 'video']")
    page.add_init_script("delete window.VideoDecoder")
    gets_ready(page, serve().url)
    page.get_by_text("no video decoder").wait_for()
    page.keyboard.press("Enter")
    page.reload()
    assert not stored(folder)
