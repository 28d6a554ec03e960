"""Participants who come by a link from Prolific or SONA."""

import re
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from study_app.design.values import wrong
from study_app.errors import StudyError

_PARAMETERS = {"prolific": "PROLIFIC_PID", "sona": "id"}


def is_valid_id(text: str) -> bool:
    """A link whose placeholder was never filled in, such as %SURVEY_CODE%, is not."""
    return bool(re.fullmatch(r"[\w-]{1,64}", text, re.ASCII))


class Recruitment(Struct, kw_only=True):
    platform: Literal["prolific", "sona"]
    parameter: str = ""
    completion_code: str = ""
    completion_url: str = ""
    redirect: bool = False

    def __post_init__(self) -> None:
        self.parameter = self.parameter or _PARAMETERS[self.platform]
        if self.completion_url and not re.fullmatch(r"https?://[!-~]+", self.completion_url):
            raise wrong(
                "recruitment.completion_url", self.completion_url, "a whole https:// address"
            )
        if self.redirect and not self.completion_url:
            raise StudyError("recruitment.redirect needs a completion_url.")

    def url_for(self, recruitment_id: str) -> str:
        return self.completion_url.replace("{id}", quote(recruitment_id))
