"""The types of file that every current browser shows, and how their content begins."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

Medium = Literal["picture", "sound", "video"]
MOST_MB = 50

# A browser goes by the content, so a JPEG that is named .png shows.
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftyp.{0,64}avi[fs]", re.DOTALL)
_SVG = re.compile(rb".*<(\w+:)?svg\s[^>]*xmlns(:\w+)?\s*=", re.DOTALL)
_PLAYED = re.compile(
    rb"ID3|\0*\xff[\xe0-\xff]|RIFF....WAVE|OggS|fLaC|....(ftyp|moov|free)|\x1a\x45\xdf\xa3",
    re.DOTALL,
)


class MediaFormat(NamedTuple):
    medium: Medium
    mime_type: str
    start: re.Pattern[bytes]

    def fits(self, path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(2**14)
        is_wide = self.start is _SVG and head.startswith((b"\xff\xfe", b"\xfe\xff"))
        return bool(self.start.match(head.replace(b"\0", b"") if is_wide else head))


FORMATS = {
    "png": MediaFormat("picture", "image/png", _PICTURE),
    "jpg": MediaFormat("picture", "image/jpeg", _PICTURE),
    "jpeg": MediaFormat("picture", "image/jpeg", _PICTURE),
    "gif": MediaFormat("picture", "image/gif", _PICTURE),
    "webp": MediaFormat("picture", "image/webp", _PICTURE),
    "avif": MediaFormat("picture", "image/avif", _PICTURE),
    "svg": MediaFormat("picture", "image/svg+xml", _SVG),
    "mp3": MediaFormat("sound", "audio/mpeg", _PLAYED),
    "wav": MediaFormat("sound", "audio/wav", _PLAYED),
    "m4a": MediaFormat("sound", "audio/mp4", _PLAYED),
    "ogg": MediaFormat("sound", "audio/ogg", _PLAYED),
    "flac": MediaFormat("sound", "audio/flac", _PLAYED),
    "mp4": MediaFormat("video", "video/mp4", _PLAYED),
    "webm": MediaFormat("video", "video/webm", _PLAYED),
}


def ending_of(name: str) -> str:
    return name.rpartition(".")[2].lower()
