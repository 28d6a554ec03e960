"""This machine's name in a study that runs on several, and the order in which it fills the places.

Sites cannot talk, so each works out its turns from its own name. They go in pairs, away from one
point. Of ten rows, site a takes 1, 2, 3, ... and site b takes 10, 9, 8, ... So however the people are
split between the two, no row is taken twice until all have been taken once.

The name is no part of a study's settings, so it is in no version, lock or pool.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from drizzle.engine import digest
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import lowered, read_value, show, wrong

SITE, SITES = "site", "sites"
_LONGEST = 24
_ALLOWED = f'a name of up to {_LONGEST} Latin letters, digits, spaces and hyphens, such as "lab-1"'
_COUNTING_WORDS = {
    word: rank
    for words in (
        "one two three four five six",
        "first second third fourth",
        "alpha beta gamma delta",
        "alpha bravo charlie",
        "alice bob carol dave",
        "primary secondary",
        "main spare",
        "black white",
        "north south east west",
        "left right",
        "front back",
        "upstairs downstairs",
    )
    for rank, word in enumerate(words.split())
}


class NamedSite(NamedTuple):
    name: str
    everyone: tuple[str, ...] = ()  # all the sites, if the study file lists them

    @property
    def rank(self) -> int | None:
        """Its place among the sites, from 0, if the list or its name gives one."""
        if (tag := tag_of(self.name)) in (listed := list(map(tag_of, self.everyone))):
            return listed.index(tag)
        words = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", _unaccented(self.name))
        for word in map(str.lower, reversed(words)):
            if word.isdecimal():
                return int(word) - 1
            if len(word) == 1:
                return ord(word) - ord("a")
            if word in _COUNTING_WORDS:
                return _COUNTING_WORDS[word]
        return None

    def turns(self, count: int) -> list[int]:
        """So many rows or groups, from 0, as this site prefers them among those equally filled."""
        rank, tag = self.rank, tag_of(self.name)
        if rank is None:  # Names that differ only in their last letter still get different ones.
            rank = digest(tag[:-1]) + ord(tag[-1])
        # With one place, or an odd number, a pair must still go in opposite directions.
        step = _step(rank % max(count + count % 2, 2))
        start = _starts(count, len(self.everyone))[rank % count]
        return [(start + step * turn) % count for turn in range(count)]


def _step(rank: int) -> int:
    """A third site goes down towards the first one's share, which suits three sites best."""
    return 1 if rank == 0 or (rank > 1 and rank % 2) else -1


@lru_cache(maxsize=16)
def _starts(count: int, sites: int) -> list[int]:
    """By rank, and all different. Unless it is known how many sites there are, each further pair
    halves a gap between the earlier ones."""
    starts: dict[int, None] = {}
    for rank in range(count):
        pair, step = rank // 2, _step(rank)
        bits = f"{pair:b}"
        share = 2 * pair / sites if sites else int(bits[::-1], 2) / 2 ** len(bits)
        start = round(share * count) - (step < 0)
        while start % count in starts:
            start += step
        starts[start % count] = None
    return list(starts)


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).replace("ß", "ss")
    return "".join(each for each in letters if not unicodedata.combining(each))


def tag_of(name: str) -> str:
    """The name as codes have it, which is safe in a folder's name. Names with one tag are one site."""
    return "-".join(re.findall(r"[A-Z0-9]+", _unaccented(name).upper()))


def with_site(site: str, code: str) -> str:
    return f"{tag_of(site)}-{code}" if site else code


def read_name(key: str, raw: object) -> str:
    name: str = read_value(key, raw, str)
    is_plain = re.fullmatch(r"[\w\s.\-‐–—]+", _unaccented(name).replace("\xa0", " "), re.ASCII)
    if not (is_plain and name.isprintable() and tag_of(name)) or len(name) > _LONGEST:
        raise wrong(key, raw, _ALLOWED)
    return name


def read_site(raw: Mapping[str, Any]) -> NamedSite | None:
    """Of a whole study file."""
    top = lowered(raw)
    listed = read_value(SITES, top.get(SITES, []), list[str])
    everyone = tuple(read_name(f"{SITES}[{n}]", each) for n, each in enumerate(listed, 1))
    tags = list(map(tag_of, everyone))
    if twice := [each for each in everyone if tags.count(tag_of(each)) > 1]:
        raise Problem(SITES, f"{SITES} has {show(twice[-1])} twice.")
    if SITE not in top:
        if everyone:
            raise Problem(
                SITE,
                f"{SITES} lists the machines, so say which this is: site = {show(everyone[0])}",
            )
        return None
    name = read_name(SITE, top[SITE])
    if everyone and tag_of(name) not in tags:
        raise wrong(SITE, name, f"one of those in {SITES}: {', '.join(map(show, everyone))}")
    return NamedSite(name, everyone)
