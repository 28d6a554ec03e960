"""Brings the shipped catalogues up to date with the marked strings, and lists what they lack.

It also cuts the games' Chinese font anew if a character is missing from it. The whole font is in
Debian's `fonts-noto-cjk`. Elsewhere, give its path: `update_catalogues.py NotoSansCJK-Bold.ttc`.
"""

import sys
from pathlib import Path

from babel.messages.plurals import get_plural
from fontTools import subset, ttLib

from drizzle.display.glyphs import CHINESE_FONT
from drizzle.engine.lettering import width_of
from study_app.design.describing.translating import entry, header
from study_app.design.languages.catalogues import SHIPPED, read_catalogue
from study_app.design.languages.marked import all_marked, drawn_by_drizzle
from study_app.design.wording.language import Words

WHOLE_FONT = "/usr/share/fonts/opentype/noto/NotoSansCJK-Bold.ttc"
SIMPLIFIED = 2  # its place in that collection
NOTE = "# Model-translated. scripts/upkeep/update_catalogues.py adds and removes the entries.\n"


def write(path: Path, words: Words) -> list[str]:
    """Returns the strings that have no translation."""
    forms = get_plural(path.stem.replace("-", "_")).num_plurals
    strings = sorted(all_marked(), key=lambda each: (each.where, each.english))
    entries = (entry(each, words.get(each.english, [""] * forms)) for each in strings)
    path.write_bytes("\n".join([NOTE + header(path.stem), *entries]).encode())
    return [each.english for each in strings if each.english not in words]


def cut_font(whole: str) -> None:
    words = read_catalogue(SHIPPED / "zh-Hans.po", "zh-Hans").words
    drawn = "".join(words.get(each.english, [""])[0] for each in drawn_by_drizzle())
    needed = {ord(each) for each in drawn if width_of(each) == 2}
    if CHINESE_FONT.exists() and needed <= ttLib.TTFont(CHINESE_FONT).getBestCmap().keys():
        return
    if not Path(whole).exists():
        sys.exit(f"{CHINESE_FONT} lacks a character. Give the path of NotoSansCJK-Bold.ttc.")
    font = ttLib.TTFont(whole, fontNumber=SIMPLIFIED, recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=["*"]))
    cutter.populate(unicodes=needed)
    cutter.subset(font)
    font.save(CHINESE_FONT)
    print(f"Wrote {CHINESE_FONT}")


def main(whole_font: str = WHOLE_FONT) -> int:
    lacking = [
        f"{path.name} lacks {text!r}"
        for path in sorted(SHIPPED.glob("*.po"))
        for text in write(path, read_catalogue(path, path.stem).words)
    ]
    cut_font(whole_font)
    print("\n".join(lacking) or "The catalogues are complete.")
    return bool(lacking)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
