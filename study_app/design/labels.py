"""What a reader calls each factor, level and outcome: "Added latency (ms)" for `latency_ms`.

A label is made from the name and its unit, unless the study file's [labels] table gives one. No
participant sees a label, so labels are not pinned, and an edit holds for the next report or export.
"""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from study_app.design.chosen_game import ChosenGame, short_name
from study_app.design.factors import FACTORS, OTHERS, SETTINGS, level_key
from study_app.design.questions.scores import ScoredScale
from study_app.design.reading.problems import Problem, at
from study_app.design.reading.values import dotted_items, lowered, one_of, read_value, wrong
from study_app.design.settings import GAME, VISIT
from study_app.design.study import Study
from study_app.design.treatment import BUILT_IN, Level
from study_app.design.wording.numerals import in_full
from study_app.errors import StudyError

LABELS = "labels"
MOST_CHARACTERS = 80

_UNITS = {
    **{"deg_s": "°/s", "deg": "°", "ms": "ms", "msec": "ms", "s": "s", "sec": "s", "seconds": "s"},
    **{"percent": "%", "pct": "%", "kbps": "kb/s", "bps": "bits/s", "fps": "fps", "hz": "Hz"},
    "px": "px",
}
_WITH_UNIT = re.compile(r"(.+?)\s*[(\[]((?:[^\s\d()\[\]A-Z]|Hz){1,10})[)\]]")
_SYMBOL = re.compile("[µΑ-ω]")  # In Δt and μs, the other case would mean something else.


class Label(NamedTuple):
    text: str
    unit: str = ""
    levels: Mapping[str, str] = {}  # words for some of a factor's levels

    @classmethod
    def typed(cls, text: str, levels: Mapping[Any, str] = {}) -> "Label":
        found = _WITH_UNIT.fullmatch(text := " ".join(text.split()))
        words = {level_key(level): word for level, word in levels.items()}
        return cls(found[1], found[2], words) if found else cls(text, "", words)

    @property
    def title(self) -> str:
        return f"{self.text} ({self.unit})" if self.unit else self.text

    @property
    def noun(self) -> str:
        """As it stands inside a sentence. An abbreviation keeps its capitals."""
        first = self.text.partition(" ")[0]
        is_word = first[1:].islower() and not _SYMBOL.match(first)
        return self.text[0].lower() + self.text[1:] if is_word else self.text

    def word(self, level: Level) -> str | None:
        return self.levels.get(level_key(level))

    def bare(self, level: Level) -> str:
        """A level under a heading that has the unit: "100"."""
        if word := self.word(level):
            return word
        if isinstance(level, bool):
            return "on" if level else "off"
        return level if isinstance(level, str) else in_full(round(level, 9))

    def amount(self, level: Level) -> str:
        """A level by itself: "100 ms"."""
        is_word = isinstance(level, bool | str) or self.word(level)
        return self.bare(level) if is_word else self.with_unit(self.bare(level))

    def setting(self, level: Level) -> str:
        """A level with its factor, "time warp on", unless it has words of its own."""
        return self.word(level) or f"{self.noun} {self.amount(level)}"

    def with_unit(self, number: str) -> str:
        return number + " " * self.unit[:1].isalpha() + self.unit


_USUAL = {
    "aim_assist": Label("Aim assistance"),
    "shown_ping_ms": Label("Shown ping", "ms", {"0": "none"}),
    "warp_adaptive": Label("Adaptive warp"),
    "warp_min_ms": Label("Low end of adaptive warp", "ms"),
    "warp_max_ms": Label("High end of adaptive warp", "ms"),
    "on_target_percent": Label("Time on target", "%"),
    "target_time_s": Label("Time per target", "s"),
    "hit_time_s": Label("Time to hit", "s"),
    "play_frequency": Label("Frequency of online play"),
    "age_years": Label("Age", "years"),
    "acr": Label("Quality rating"),
    "acceptable": Label("Acceptance"),
    "nasa_tlx": Label("NASA-TLX workload"),
    **{f"tlx_{x}": Label(f"{x.title()} demand") for x in ("mental", "physical", "temporal")},
    **{f"tlx_{x}": Label(f"{x.title()} rating") for x in ("performance", "effort", "frustration")},
}


def _from_name(name: str) -> Label:
    ending = next((each for each in _UNITS if name.lower().endswith(f"_{each}")), "")
    stem = name[: -len(ending) - 1] if ending else name
    words = re.sub(r"[_\s]+|(?<=[a-z])\.(?=[a-z])", " ", stem.removeprefix("q_")).strip() or name
    label = Label.typed(words if _SYMBOL.match(words) else words[0].upper() + words[1:])
    return label._replace(unit=_UNITS.get(ending, label.unit))


for _name, _setting in SETTINGS.items():
    _made = _from_name(_name)
    _words = {level_key(FACTORS[_name].default): _setting.none} if _setting.none else {}
    _USUAL[_name] = Label(_setting.label or _made.text, _made.unit, _words)


def _of_others(own: Label) -> Label:
    return own._replace(text=f"Other's {own.noun}")


_USUAL |= {other: _of_others(_USUAL[own]) for other, own in OTHERS.items()}


class Labels(NamedTuple):
    """It gives a column's label. What the researcher chose goes before the usual one."""

    chosen: Mapping[str, Label] = {}
    usual: Mapping[str, Label] = {}

    def __call__(self, column: str) -> Label:
        usual = self.usual.get(column) or _USUAL.get(column) or _from_name(column)
        names = (column.lower(), re.sub("^(q|game)_", "", column.lower()))
        own = next((self.chosen[name] for name in names if name in self.chosen), usual)
        return Label(own.text or usual.text, own.unit or usual.unit, {**usual.levels, **own.levels})


def game_title(game: ChosenGame) -> str:
    if game.name in BUILT_IN:
        return BUILT_IN[game.name].title
    return game.title or _from_name(short_name(game.name).replace("-", "_")).text


def study_labels(study: Study, chosen: Mapping[str, Label]) -> Labels:
    usual = {
        each.name: Label(f"{_from_name(each.name).text} {'score' if is_score else 'rating'}")
        for asked in study.reported.values()
        for each in asked
        if each.name not in _USUAL
        and ((is_score := isinstance(each, ScoredScale)) or each.is_rating)
    }
    for task in (each.task for each in study.games.values()):
        usual |= {name: Label.typed(each.label) for name, each in task.option_facts.items()}
        usual |= {name: Label.typed(each.label) for name, each in task.metric_facts.items()}
    if not any("latency_ms" in each.options for each in study.games.values()):
        usual["latency_ms"] = Label(f"{study.settings.network.latency.title()} latency", "ms")
    for other in OTHERS.keys() & study.settings.design.factors if study.seats > 1 else ():
        plain = Labels(usual=usual)(OTHERS[other])
        usual[OTHERS[other]], usual[other] = (
            plain._replace(text=f"Own {plain.noun}"),
            _of_others(plain),
        )
    usual[GAME] = Label.typed("Game", {each.name: game_title(each) for each in study.game_levels})
    return Labels(chosen, usual)


def read_labels(raw: Mapping[str, Any]) -> dict[str, Label]:
    """Those of a whole study file. A factor's may be a table, with `label` and a key for each level."""
    table: object = lowered(raw).get(LABELS, {})
    if not isinstance(table, Mapping):
        raise wrong(LABELS, table, f"a table, begun by the line [{LABELS}]")
    labels = {}
    for name, given in table.items():
        entries = given if isinstance(given, Mapping) else {"label": given}
        with at(f"{LABELS}.{name}"):
            items = ((key, each) for key, each in dotted_items(entries) if each != {})
            words = {key.lower(): _text(f"{LABELS}.{name}", each) for key, each in items}
            labels[name.strip().lower()] = Label.typed(words.pop("label", ""), words)
    return labels


def _text(key: str, raw: object) -> str:
    text: str = read_value(key, raw, str)
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise StudyError(f"{key} must be a text of 1 to {MOST_CHARACTERS} characters.")
    return " ".join(text.split())


def label_problems(labels: Mapping[str, Label], study: Study) -> Iterator[Problem]:
    """A label for something that the study lacks is a slip, and would silently do nothing."""
    factors = study.settings.design.factors
    known: Collection[str] = {
        *(*factors, "score", "threshold", *study.metrics, *study.answer_names),
        *(name.removeprefix("q_") for name in study.answer_names),
        *[VISIT] * (study.settings.design.visit_count > 1),
    }
    # Such a game names its metrics only when it is played.
    is_open = any(
        not study.kind(each).declares_metrics and each.name not in BUILT_IN
        for each in study.games.values()
    )
    for name, label in labels.items():
        key = f"{LABELS}.{name}"
        if name not in map(str.lower, known) and not is_open:
            close = "".join(
                f" Did you mean {x}?" for x in difflib.get_close_matches(name, known, 1)
            )
            message = f"the study has no such factor, metric or question.{close}"
            yield Problem(key, message, needs=("questions", "consent"))
            continue
        for level in label.levels.keys() - set(map(level_key, factors.get(name, ()))):
            allowed = f"It allows label, and {one_of(factors[name])}." if name in factors else ""
            yield Problem(key, f"{name} has no level {level}. {allowed}".strip())
