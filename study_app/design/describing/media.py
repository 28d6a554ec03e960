"""What `check` and the list of edits say of a study's pictures, sounds and videos."""

from collections.abc import Iterator

from drizzle.files import excerpt
from study_app.design.media.pinned import Media
from study_app.design.study import Study


def media_notes(study: Study) -> Iterator[str]:
    if study.media:
        names = ", ".join(each.name for each in study.media.distinct)
        yield f"Media: {', '.join(study.media.counts())}, in {excerpt(names, 400)}"
    for address in study.addresses_without_files:
        yield (
            f"Media: {excerpt(address, 120)} is no picture, sound or video in the study's folder, "
            "so participants may not see it. The study goes on, because it began with this."
        )


def media_changes(old: Study, new: Study) -> Iterator[str]:
    was, now = old.media or Media(), new.media or Media()
    hashes = {each.name: each.sha256 for each in was.distinct}
    for each in now.distinct:
        if each.name not in hashes:
            yield f"The file {each.name} is now shown."
        elif hashes[each.name] != each.sha256:
            yield f"The file {each.name} changed."
    kept = old.answer_names & new.answer_names
    for name in was.questions | now.questions:
        if name in kept and was.in_question(name) != now.in_question(name):
            yield f"The question {name} has other pictures, sounds or videos."
