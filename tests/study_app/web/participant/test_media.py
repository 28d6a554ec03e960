import base64
import re

from study_app.storage.folder import StudyFolder
from study_app.web.app import build_app
from study_app.web.site import Site
from tests.support.media import QUESTIONS, picture, put, put_for_questions
from tests.support.studies import exported, run, write_study

RED, BLUE = picture("red"), picture("blue")


def sources(visitor):
    return re.findall(r'src="([^"]*)" class="media"', visitor.html)


def fetched(app, address, **headers):
    with app.test_client().get(address, headers=headers) as response:
        return response.status_code, response.data


def test_each_person_keeps_the_files_that_they_consented_with(
    folder, app, visit, tmp_path, monkeypatch
):
    write_study(folder, more=QUESTIONS)
    put_for_questions(folder)
    put(folder, {"consent.md": "![Badge](badge.png)", "badge.png": RED})
    first = visit().submits()
    [red] = sources(first)
    assert re.fullmatch(r"/media/[0-9a-f]{32}\.png", red)
    assert fetched(app, red) == (200, RED)
    assert not folder.pinned.folder.exists()
    first.submits()
    assert "Which is *like* &lt;this&gt;? <img" in first.html
    assert 'alt="a red &amp; &#34;wide&#34; one"' in first.html
    assert len(sources(first)) == 2
    first.submits(q_shape="A bar")
    assert exported("--table", "participants")[0]["q_shape"] == "A bar"

    put(folder, {"badge.png": BLUE})
    [blue] = sources(visit().submits())
    assert fetched(app, blue) == (200, BLUE)
    assert f'src="data:image/png;base64,{base64.b64encode(RED).decode()}"' in (
        first.opens("/consent/copy").html
    )
    assert fetched(app, red, Range="bytes=1-3") == (206, b"PNG")
    assert fetched(app, red, Range="bytes=9999-")[0] == 416
    assert fetched(app, red.replace(".png", ".svg"))[0] == 404

    assert run("lock").exit_code == 0
    (folder.path / "badge.png").unlink()
    assert run("backup", tmp_path / "all.zip").exit_code == 0
    restored = StudyFolder(tmp_path / "restored")
    monkeypatch.setenv("DRIZZLE_INSTANCE", str(restored.path))
    assert run("restore", tmp_path / "all.zip").exit_code == 0
    site = Site(restored)
    other = build_app(site)
    assert (fetched(other, red), fetched(other, blue)) == ((200, RED), (200, BLUE))
    site.close()


def test_right_to_left_a_code_keeps_its_own_direction_and_can_be_copied(folder, visit):
    write_study(folder, more='language = "he"')
    catalogue = (
        'msgid "Your test ID is <strong>%(code)s</strong>."\nmsgstr "קוד <strong>%(code)s</strong>"'
    )
    put(folder, {"languages/he.po": catalogue})
    assert 'קוד <strong dir="auto">P001</strong>' in visit().consents().html
