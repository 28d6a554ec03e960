"""Media, and a language that runs from right to left, in a real browser."""

import pytest

from tests.support.browsing import goes_on, reaches, resizes, violations
from tests.support.media import QUESTIONS, put, put_for_questions, sound, video
from tests.support.studies import exported, run, write_study

pytestmark = pytest.mark.system

ALL_LOADED = """count => {
  const all = [...document.querySelectorAll(".media")];
  return all.length === count && all.every((each) => each.naturalWidth || each.duration);
}"""
ARABIC = """
language = "ar"
[questions]
standard = []
before = [
  { name = "skill", text = "مهارتك", type = "scale", min = -2, max = 2, low = "ضعيف", high = "ممتاز" },
  { name = "hours", text = "كم ساعة", type = "number" },
  { name = "why", text = "لماذا", type = "text", required = false, show_if = { hours = { min = 10 } } },
  { name = "speed", text = "السرعة", type = "slider", step = 0.5, low = "بطيء", high = "سريع" },
  { name = "a", text = "الأول", type = "scale", low = "لا", high = "نعم" },
  { name = "b", text = "الثاني", type = "scale", low = "لا", high = "نعم" },
]
"""


def test_media_load_and_fit_in_the_pages_and_in_files_that_stand_alone(folder, serve, page):
    write_study(folder, more=QUESTIONS)
    put_for_questions(folder)
    consent = "![A tone](tone.wav) ![A film](film.webm) ![A bar](bar.svg)"
    put(folder, {"consent.md": consent, "tone.wav": sound(), "film.webm": video()})
    resizes(page, 320, 600)
    page.goto(url := serve().url)
    goes_on(page, "consent")
    page.wait_for_function(ALL_LOADED, arg=3)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    film, drawing = (page.locator(tag).evaluate("each => each.src") for tag in ("video", "img"))
    part = page.request.get(film, headers={"Range": "bytes=10-19"})
    assert (part.status, part.body()) == (206, (folder.path / "film.webm").read_bytes()[10:20])
    assert "film" not in str(part.headers)
    put(folder, {"copy.html": page.request.get(f"{url.rstrip('/')}/consent/copy").body()})

    goes_on(page, "demographics")
    page.wait_for_function(ALL_LOADED, arg=2)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert violations(page) == []
    page.get_by_alt_text("A bar").click()
    goes_on(page, "instructions")

    assert run("preview").exit_code == 0
    page.context.set_offline(True)
    for name, count in ("copy.html", 3), ("preview.html", 8):
        page.goto((folder.path / name).as_uri())
        page.wait_for_function(ALL_LOADED, arg=count)
    page.context.set_offline(False)
    with page.context.browser.new_page() as alone:  # The refusal would fail a test's usual page.
        alone.goto(drawing)
        assert alone.evaluate(
            "[document.documentElement.tagName, document.documentElement.id]"
        ) == [
            "svg",
            "",
        ]


def middle(found):
    """Of its text, or else of its box."""
    return found.evaluate("""each => {
      const range = document.createRange();
      range.selectNodeContents(each);
      const { left, right } = (each.textContent ? range : each).getBoundingClientRect();
      return (left + right) / 2;
    }""")


def test_right_to_left_each_anchor_is_at_its_end_and_any_digits_are_read(folder, serve, page):
    write_study(folder, more=ARABIC)
    put(folder, {"languages/ar.po": 'msgid "Begin"\nmsgstr "ابدأ"\n'})
    page.goto(serve().url)
    goes_on(page, "consent")
    goes_on(page, "demographics")
    for width in 360, 1280:
        resizes(page, width, 900)
        for name, low, high in ("q_skill", "ضعيف", "ممتاز"), ("q_a", "لا", "نعم"):
            points = [middle(each) for each in page.locator(f"[name={name}]").all()]
            assert points == sorted(points, reverse=True)
            for word, end in (low, points[0]), (high, points[-1]):
                at = middle(page.locator(f".anchors span:text-is('{word}'):visible").first)
                assert min(points, key=lambda each: abs(each - at)) == end
    line = page.locator("[type=range]")
    box = line.bounding_box()
    assert middle(page.locator(".along :first-child")) > box["x"] + 0.9 * box["width"]
    line.click(position={"x": box["width"] - 2, "y": box["height"] / 2})
    line.press("ArrowLeft")
    for typed, is_asked in ("٩", False), ("١٢", True):
        page.fill("[name=q_hours]", typed)
        assert page.is_visible("[name=q_why]") is is_asked
    page.reload()
    reaches(page, "demographics")
    goes_on(page, "instructions", q_skill=-2, q_a=0, q_b=5)
    [row] = exported("--table", "participants")
    assert [float(row[f"q_{name}"]) for name in ("skill", "hours", "speed")] == [-2, 12, 0.5]
    goes_on(page, "play")
    assert page.locator(".picture").evaluate("each => getComputedStyle(each).direction") == "ltr"
