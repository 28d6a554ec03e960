import pytest

from drizzle.match import Reason, Result
from study_app.workflow.playing import attempts, matches
from tests.support.actors import DEMOGRAPHICS
from tests.support.browsing import gets_ready, goes_on, reaches, resizes, starts_game, violations
from tests.support.studies import exported, stored, write_waiting_study

IN_VIEW = """() => {
  const box = document.querySelector("canvas").getBoundingClientRect();
  return box.top > -1 && box.left > -1 && box.bottom < innerHeight + 1 && box.right < innerWidth + 1;
}"""
FRENCH = "navigator.keyboard.getLayoutMap = async () => new Map([['KeyW', 'z']])"


@pytest.mark.system
def test_a_game_starts_only_when_asked_and_all_in_view(folder, serve, page):
    write_waiting_study(folder)
    # A route that is added to an open page can miss the page's next request.
    reachable = True
    page.route("**/play?*", lambda route: route.continue_() if reachable else route.abort())
    gets_ready(page, serve().url)
    stage, link = (page.locator(each).last.bounding_box() for each in ("#stage", "footer a"))
    assert link["y"] - stage["y"] - stage["height"] >= 24
    page.keyboard.press("Space")
    assert page.locator("#start").is_visible()

    resizes(page, 700, 200)
    page.keyboard.press("Enter")
    page.get_by_text("too small").wait_for()
    resizes(page, 640, 300)  # a laptop at 200% zoom
    reachable = False
    page.keyboard.press("Enter")
    page.get_by_text("cannot be reached").wait_for()
    assert not stored(folder)
    reachable = True

    stale = page.context.new_page()
    stale.goto(page.url)
    starts_game(page)
    assert page.evaluate(IN_VIEW)
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_function(IN_VIEW)
    width = round(page.locator("canvas").bounding_box()["width"])
    page.keyboard.press("q")
    reaches(page, "rate")
    row = exported()[0]
    assert (int(row["picture_width_px"]), float(row["pixel_ratio"])) == (width, 1)

    stale.keyboard.press("Enter")
    stale.get_by_text("out of date").wait_for()
    assert violations(stale) == []
    stale.keyboard.press("Enter")
    reaches(stale, "rate")


@pytest.mark.system
def test_a_refusal_is_shown_in_the_servers_words(folder, serve, page):
    write_waiting_study(folder)
    gets_ready(page, serve().url)
    page.evaluate("document.querySelector('[name=csrf_token]').value = 'old'")
    page.keyboard.press("Enter")
    page.get_by_text("That page had expired").wait_for()


@pytest.mark.system
def test_on_a_phone_a_tap_starts_no_game_of_keys_but_enter_does(folder, serve, chromium):
    write_waiting_study(folder)
    size = {"width": 390, "height": 700}
    with chromium.new_context(viewport=size, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        gets_ready(page, serve().url)
        page.get_by_role("button").tap()
        page.get_by_text("A tap cannot start").wait_for()
        assert (violations(page), stored(folder)) == ([], [])
        starts_game(page)


@pytest.mark.system
def test_instructions_name_keys_as_this_keyboard_does(folder, serve, page):
    write_waiting_study(folder)
    (folder.path / "instructions.md").write_text("`W` climbs and `Space` fires.", "utf-8")
    page.add_init_script(FRENCH)
    page.goto(serve().url)
    goes_on(page, "consent")
    goes_on(page, "demographics")
    goes_on(page, "instructions", **DEMOGRAPHICS)
    page.get_by_text("Z climbs and Space fires").wait_for()
    assert "QWERTY" not in page.inner_text("main")


@pytest.mark.system
def test_the_way_out_is_not_on_offer_during_a_game(folder, database, serve, page):
    write_waiting_study(folder)
    gets_ready(page, serve().url)
    for _ in range(3):
        launch = matches.request(database, 1, 1, virtual=True)
        attempts.record(database, launch.id, Result.cut_short(Reason.SERVER_ERROR))
    page.reload()
    assert page.get_by_text("Stop here").is_visible()
    starts_game(page)
    assert not page.get_by_text("Stop here").is_visible()
