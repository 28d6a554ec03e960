"""Participants who come by a link from Prolific or SONA."""

import hmac
import re
from collections.abc import Mapping
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from study_app.design.reading.problems import Problem, report
from study_app.design.reading.values import TextOrList, wrong
from study_app.design.statuses import ParticipantStatus

_PARAMETERS = {"prolific": "PROLIFIC_PID", "sona": "id"}
_DETAILS = {"prolific": ("STUDY_ID", "SESSION_ID"), "sona": ()}
_USABLE = re.compile(r"[\w-]{1,64}", re.ASCII)
# What is left of a placeholder that was copied without its marks, or filled in by a failed script.
_PLACEHOLDERS = ("prolific_pid", "survey_code", "xxxx", "undefined", "null")
_PROLIFIC_ID = re.compile(r"[0-9a-fA-F]{24}")  # of a person, a study, a submission or a workspace
# A preview's SESSION_ID is like 035orbpf1pk3.
_PREVIEW = re.compile(r"0[0-9a-z]{9,13}")


class RecruitLink(Struct, frozen=True):
    """What the address that a recruit came by says."""

    id: str  # It is empty if the link has none that can be used.
    details: dict[str, str] = {}  # the platform's other ids

    @property
    def is_preview(self) -> bool:
        return bool(_PREVIEW.fullmatch(self.details.get("SESSION_ID", "")))

    def is_submission_of(self, details: Mapping[str, str]) -> bool:
        """Whether this is the very link that had those details. Everyone who ever recruited a person
        has their id, but only they and this study's researcher have their submission's."""
        own, theirs = (each.get("SESSION_ID", "").lower() for each in (self.details, details))
        return bool(_PROLIFIC_ID.fullmatch(own)) and hmac.compare_digest(own, theirs)


def as_list(written: TextOrList) -> list[str]:
    return written if isinstance(written, list) else [written] * bool(written)


class RecruitmentTable(Struct, kw_only=True):
    platform: Literal["prolific", "sona"]
    parameter: str = ""
    completion_code: TextOrList = ""  # A list has one for each visit: see completion.py.
    completion_url: TextOrList = ""
    screened_out_code: str = ""
    screened_out_url: str = ""
    stopped_code: str = ""
    stopped_url: str = ""
    unmatched_code: str = ""
    unmatched_url: str = ""
    redirect: bool = False
    workspace_id: str = ""

    def __post_init__(self) -> None:
        self.parameter = self.parameter or _PARAMETERS.get(self.platform, "")
        for key in ("completion_url", "screened_out_url", "stopped_url", "unmatched_url"):
            for url in as_list(getattr(self, key)):
                if not re.fullmatch(r"https?://[!-~]+", url):
                    report(wrong(f"recruitment.{key}", url, "a whole https:// address"))
        link, workspace = "recruitment.completion_url", "recruitment.workspace_id"
        if self.platform == "sona" and any("{id}" not in e for e in as_list(self.completion_url)):
            report(
                Problem(
                    link, f"{link} must have {{id}} in place of SONA's XXXX, or nobody gets credit."
                )
            )
        if self.redirect and not self.completion_url:
            report(
                Problem(
                    "recruitment.redirect", "recruitment.redirect needs a completion_url.", [link]
                )
            )
        if self.workspace_id and self.platform == "sona":
            report(Problem(workspace, f"{workspace} is for Prolific's signed links."))
        if self.workspace_id and not _PROLIFIC_ID.fullmatch(self.workspace_id):
            report(wrong(workspace, self.workspace_id, "24 hexadecimal digits"))

    @property
    def is_always_remote(self) -> bool:
        """SONA's participants may open their link at the lab's own computer."""
        return self.platform == "prolific"

    def fault_of_ids(self, link: RecruitLink) -> str | None:
        """Why the platform cannot have made this link, if its ids show that."""
        ids = {self.parameter: link.id} | link.details if self.platform == "prolific" else {}
        for name, value in ids.items():
            if not (_PROLIFIC_ID.fullmatch(value) or (name == "SESSION_ID" and link.is_preview)):
                return f"its {name} is not 24 hexadecimal digits"
        return None

    def read_link(self, query: Mapping[str, str]) -> RecruitLink | None:
        """None if the query has none of this platform's parameters."""
        given = {name.lower(): value.strip() for name, value in query.items()}
        names = (self.parameter, *_DETAILS[self.platform])
        found = {name: given[name.lower()] for name in names if name.lower() in given}
        usable = {
            name: value
            for name, value in found.items()
            if _USABLE.fullmatch(value) and value.lower() not in _PLACEHOLDERS
        }
        return RecruitLink(usable.pop(self.parameter, ""), usable) if found else None

    def way_back(self, status: ParticipantStatus, recruitment_id: str) -> tuple[str, str]:
        """The code and the link for a participant who has ended like this. Either may be empty."""
        first = ["".join(as_list(e)[:1]) for e in (self.completion_code, self.completion_url)]
        code, url = {
            ParticipantStatus.FINISHED: first,
            ParticipantStatus.BETWEEN_VISITS: first,
            ParticipantStatus.SCREENED_OUT: (self.screened_out_code, self.screened_out_url),
            ParticipantStatus.STOPPED: (self.stopped_code, self.stopped_url),
            ParticipantStatus.UNMATCHED: (self.unmatched_code, self.unmatched_url),
        }.get(status, ("", ""))
        return code, url.replace("{id}", quote(recruitment_id))
