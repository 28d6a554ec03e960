"""The completion code and link of each visit.

A list in the study file has one for each visit. A single code is the first visit's, and the later
ones are made up, because whoever knew them could be paid for visits that they never made.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from study_app.design.joining.recruitment import RecruitmentTable, as_list

_CODE_IN_LINK = re.compile(r"(?<=[?&]cc=)[^&#]+")  # as in Prolific's completion link


class Completion(NamedTuple):
    code: str
    url: str
    is_made_up: bool = False


def _code_in(url: str) -> str:
    found = _CODE_IN_LINK.search(url)
    return found[0] if found else ""


def completion_of(
    table: RecruitmentTable, visit: int, visits: int, make_up: Callable[[], str]
) -> Completion:
    """`make_up` gives this visit a code that cannot be guessed."""
    codes, urls = as_list(table.completion_code), as_list(table.completion_url)
    code, url = ("".join(each[visit - 1 : visit]) for each in (codes, urls))
    first_code, first_url = "".join(codes[:1]), "".join(urls[:1])
    if table.platform == "sona" and len(urls) == 1:
        # The link grants a sign-up's whole credit, and only SONA can make another.
        url, first_url = first_url * (visit == visits), ""
    if visit == 1:
        return Completion(code, url)
    own = code or _code_in(url)
    is_made_up = not own and bool(first_code or (not url and _code_in(first_url)))
    own = make_up() if is_made_up else own
    url = url or _with_code(first_url, first_code, own)
    return Completion(own if codes else "", url, is_made_up)


def _with_code(url: str, old: str, new: str) -> str:
    if _code_in(url):
        return _CODE_IN_LINK.sub(lambda _: new, url)
    return (
        re.sub(rf"(?<=[=/])(?<!//){re.escape(old)}(?=[&#/]|$)", lambda _: new, url) if old else url
    )
