"""The kinds of game. Each file here adds one, and `kind.py` has their interface."""

import operator
from functools import lru_cache, reduce

import msgspec

from study_app.design.discovery import named_subclasses
from study_app.design.kinds.kind import GameKind
from study_app.design.settings import Settings, WebKeys
from study_app.design.treatment import Treatment

KINDS: list[GameKind] = sorted(
    (each() for each in named_subclasses(__name__, GameKind)), key=lambda kind: kind.rank
)
_BY_PARTS = {(kind.part, kind.client): kind for kind in KINDS}
_ANY_PART = reduce(operator.or_, (kind.part for kind in KINDS))
_STORED = msgspec.defstruct("Stored", [("game", _ANY_PART)], bases=(Treatment,), kw_only=True)


def kind_named(name: str, settings: Settings, web: WebKeys) -> GameKind:
    return next(kind for kind in KINDS if kind.claims(name, settings, web))


def kind_of(treatment: Treatment) -> GameKind:
    return _BY_PARTS[type(treatment.game), treatment.client.kind]


@lru_cache(maxsize=1024)  # Thousands of attempts share a few treatments.
def read_treatment(text: str) -> Treatment:
    return Treatment(**msgspec.structs.asdict(msgspec.json.decode(text, type=_STORED)))
