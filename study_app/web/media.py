"""Shows and serves the pictures, sounds and videos of a study's texts and questions."""

import base64
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from flask import Blueprint, abort, g, request, url_for
from markupsafe import Markup, escape
from werkzeug import Response
from werkzeug.exceptions import RequestedRangeNotSatisfiable
from werkzeug.utils import send_file

from study_app.design.media.pinned import Media
from study_app.design.questions.question import Question
from study_app.design.reading.embeds import Embed, parts_of
from study_app.design.reading.markdown import to_html
from study_app.design.study import Study
from study_app.web.site import site
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.people.enrolment import pinned_versions

blueprint = Blueprint("media", __name__, url_prefix="/media")

# An SVG that is opened by itself is a document, which could otherwise run a script as one of our pages.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "media-src 'self'; frame-ancestors 'none'; sandbox allow-same-origin"
)
_PLAYER = 'src="{url}" class="media" controls preload="metadata" aria-label="{words}"{title}'
_TAGS = {
    "picture": '<img src="{url}" class="media" alt="{words}"{title}>',
    "sound": f"<audio {_PLAYER}></audio>",
    "video": f"<video {_PLAYER} playsinline></video>",
}
# All that a researcher wrote is escaped in a page, so only our own tags can match these.
_OURS = re.compile(r'src="[^"]*/media/(\w+\.\w+)"(?= class="media")')
_OTHER_PICTURE = re.compile(r'<img src="(?!data:)[^"]*" alt="([^"]*)"[^>]*>')


def _tag(media: Media, embed: Embed) -> str | None:
    file = media.files.get(embed.address)
    if file is None:
        return None
    tag = Markup(_TAGS[file.format.medium]).format(
        url=url_for("media.file", name=file.public_name),
        words=embed.description,
        title=Markup(' title="{}"').format(embed.title) if embed.title else "",
    )
    return str(tag)  # As `Markup`, it would escape the HTML that Markdown's renderer adds it to.


@blueprint.app_template_filter()
def markdown(text: str, study: Study | None = None) -> Markup:
    media = (study or g.study).media
    return Markup(to_html(text, partial(_tag, media) if media else None))


@blueprint.app_template_global()
def worded(question: Question, choice: int = 0) -> str:
    """A question's text, or its choice of that number from 1, with any media."""
    plain = question.choices[choice - 1] if choice else question.text
    media = g.study.media
    written = media.questions.get(question.name) if media else None
    if not written or written[choice] == plain:
        return plain
    return Markup().join(map(partial(_part, media), parts_of(written[choice].strip())))


def _part(media: Media, part: str | Embed) -> str:
    if isinstance(part, Embed):
        return Markup(_tag(media, part) or "")
    return Markup("<br>").join(escape(part).split("\n"))


def standing_alone(page: str, study: Study, home: Path) -> str:
    """The page with its media inside it. Once saved it has no policy, so it may name no other file."""
    files = {each.public_name: each for each in (study.media or Media()).distinct}

    def inside(found: re.Match[str]) -> str:
        file = files[found[1]]
        data = base64.b64encode(file.path(home).read_bytes()).decode()
        return f'src="data:{file.format.mime_type};base64,{data}"'

    return _OURS.sub(inside, _OTHER_PICTURE.sub(r"\1", page))


def _studies() -> Iterator[Study]:
    """The pages before consent show a version that nobody may have pinned yet."""
    with site().database.read() as tx:
        pinned = [each.study for each in pinned_versions(tx)]
    yield from pinned
    yield current_plan(site().database).study


@blueprint.get("/<name>")
def file(name: str) -> Response:
    files = (each for study in _studies() if study.media for each in study.media.distinct)
    found = next((each for each in files if each.public_name == name), None) or abort(404)
    path = found.path(site().folder.path)
    try:
        response = send_file(path, request.environ, found.format.mime_type, etag=name)
    except RequestedRangeNotSatisfiable as error:
        return Response(b"", 416, {"Content-Range": f"bytes */{error.length}"})
    response.content_type = found.format.mime_type  # An SVG says itself how it is encoded.
    response.headers.remove("Content-Disposition")  # It has the file's name.
    response.headers.remove("Last-Modified")
    response.headers["Cache-Control"] = "private, max-age=86400, immutable"
    response.headers["Content-Security-Policy"] = _POLICY
    return _left_to_the_server(response, path)


def _left_to_the_server(response: Response, path: Path) -> Response:
    """A paused player stops reading. If we sent its range, it would hold one of our few threads."""
    wrapper = request.environ.get("wsgi.file_wrapper")
    if wrapper and response.status_code == 206 and request.method == "GET":
        response.close()
        opened = path.open("rb")
        opened.seek(response.content_range.start or 0)
        response.response = wrapper(opened)  # The server stops at the Content-Length.
    return response
