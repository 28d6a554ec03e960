"""The tickets that the front admits. Each is a small file, so that it outlives any process."""

import contextlib
import hashlib
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import msgspec

from drizzle.browser_games.spec import Served

_TICKET = re.compile(r"[\w-]{1,64}", re.ASCII)


class Admission(msgspec.Struct, frozen=True, kw_only=True):
    served: Served
    parent: str  # the origin of the page that may frame the game
    origin: str  # the front's own, as that browser reaches it


@dataclass(frozen=True)
class Tickets:
    folder: Path

    @property
    def cookie_name(self) -> str:
        """Cookies ignore ports, so each front on a host needs a name of its own."""
        return f"drizzle_front_{hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:8]}"

    def admit(self, ticket: str, admission: Admission) -> str:
        """Returns the address by which the frame enters."""
        if (
            self.find(ticket) != admission
        ):  # Windows cannot replace a file that the front is reading.
            self.folder.mkdir(exist_ok=True)
            draft = self.folder / f"{secrets.token_hex(8)}.part"
            draft.write_bytes(msgspec.json.encode(admission))
            draft.replace(self._file(ticket))
        return f"{admission.origin}/.enter/{ticket}"

    def dismiss(self, ticket: str) -> None:
        self._file(ticket).unlink(missing_ok=True)

    def admitted(self) -> set[str]:
        return {path.stem for path in self.folder.glob("*.json")}

    def find(self, ticket: str) -> Admission | None:
        """The ticket may be any stranger's text."""
        with contextlib.suppress(OSError, msgspec.DecodeError):
            if _TICKET.fullmatch(ticket):
                return msgspec.json.decode(self._file(ticket).read_bytes(), type=Admission)
        return None

    def _file(self, ticket: str) -> Path:
        return self.folder / f"{ticket}.json"
