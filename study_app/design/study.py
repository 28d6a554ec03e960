"""A study as its files describe it: the settings with all defaults, the texts and the questions.

This is the document that is pinned when a participant consents. `Plan` compiles it.
"""

from typing import Literal

import msgspec
from msgspec import structs

from drizzle.network import DeliveryTrace, RoundTripTrace
from study_app.design.chosen_game import ChosenGame, short_name
from study_app.design.factors import Condition, level_key
from study_app.design.kinds import kind_named
from study_app.design.kinds.kind import GameKind
from study_app.design.languages.translation import Translation
from study_app.design.media.pinned import Media
from study_app.design.questions.question import STAGES, Question, Stage
from study_app.design.questions.scores import ScoredScale, scored_scales
from study_app.design.questions.sets import ScoreTable
from study_app.design.questions.types import typed
from study_app.design.reading.embeds import addresses_in_plain
from study_app.design.reading.markdown import addresses_in
from study_app.design.settings import LobbyTable, Settings, WebKeys
from study_app.design.treatment import JITTER_VERSION, fingerprint
from study_app.design.wording.language import Language

Device = Literal["keyboard", "mouse"]


class Study(msgspec.Struct, kw_only=True):
    format: Literal[1] = 1
    settings: Settings
    texts: dict[str, str]  # Markdown
    questions: dict[Stage, list[Question]]
    metrics: dict[str, str] = {}  # the game's, with their descriptions
    game_source: str | None = None  # if the game is a file
    rules_version: int = 1  # the game's
    scores: list[ScoreTable] = []
    devices: tuple[Device, ...] = ("keyboard",)  # that the games need
    jitter_version: int = 1
    traces: dict[str, RoundTripTrace | DeliveryTrace] = {}  # by their files' names
    game_levels: list[ChosenGame] = []  # only if `game` is a factor
    game_files: str | None = None  # if the game is a browser game
    translation: Translation = msgspec.field(default_factory=Translation)
    delayed_cursors: list[str] = []  # the games whose cursor is delayed unless a condition has one
    check_is_implied: bool = False  # by `[recruitment]`, rather than written in the file
    consent_form: str | msgspec.UnsetType = msgspec.UNSET  # see consent_text.py
    game_web_keys: WebKeys | msgspec.UnsetType = msgspec.UNSET  # as in `ChosenGame`
    media: Media | msgspec.UnsetType = msgspec.UNSET

    def __post_init__(self) -> None:
        """A study that was pinned before a stage existed has no questions there."""
        self.questions = {
            stage: list(map(typed, self.questions.get(stage, []))) for stage in STAGES
        }

    @property
    def language(self) -> Language:
        return self.translation.language

    @property
    def version(self) -> str:
        return fingerprint(self)

    @property
    def consent_version(self) -> str:
        text, items = self.texts["consent"], self.settings.consent.items
        boxes = [(item.column, item.text, item.required) for item in items]
        if self.media and (shown := self.media.hashes_of(addresses_in(text))):
            return fingerprint((text, boxes, shown))
        return fingerprint((text, boxes) if boxes else text)

    @property
    def markdown(self) -> dict[str, str]:
        """Every text that may hold media, by its file's name or its key in the study file."""
        of_games = {f"instructions-{short_name(e.name).lower()}": e for e in self.game_levels}
        files = self.texts | {name: each.instructions for name, each in of_games.items()}
        return {f"{name}.md": text for name, text in files.items()} | {
            f"design.notices.{factor}.{level}": text
            for factor, table in (self.settings.design.notices or {}).items()
            for level, text in table.items()
        }

    @property
    def addresses_without_files(self) -> list[str]:
        """Only a study that began before texts could hold media has any."""
        asked = (each for stage in self.questions.values() for each in stage)
        named = [
            *(each for text in self.markdown.values() for each in addresses_in(text)),
            *(e for q in asked for text in (q.text, *q.choices) for e in addresses_in_plain(text)),
        ]
        found = self.media.files if self.media else {}
        return [each for each in dict.fromkeys(named) if each not in found]

    def wording_of(self, question: Question) -> tuple[Question, list[str]]:
        """Equal for questions whose answers can be put together. The list has the media's hashes."""
        media = self.media or Media()
        hashes = [each for part in question.parts for each in media.in_question(part.name)]
        return question.put_into(self.language).wording, hashes

    @property
    def scored_scales(self) -> list[ScoredScale]:
        return [s for asked in self.questions.values() for s in scored_scales(self.scores, asked)]

    @property
    def reported(self) -> dict[Stage, list[Question]]:
        """What exports and reports show of each stage: its questions, and then their scores."""
        return {
            stage: [*asked, *scored_scales(self.scores, asked)]
            for stage, asked in self.questions.items()
        }

    @property
    def attention_checks(self) -> dict[str, Question]:
        return {q.name: q for asked in self.questions.values() for q in asked if q.is_check}

    @property
    def answer_names(self) -> set[str]:
        """The columns of all questions, scores, attention checks and items of consent."""
        names = {each.name for reported in self.reported.values() for each in reported}
        names.update(["attention_failures"] if self.attention_checks else [])
        return names | {item.column for item in self.settings.consent.items}

    @property
    def games(self) -> dict[str, ChosenGame]:
        """Every game by its name. Most studies have one."""
        table = self.settings.game
        chosen = self.game_levels or [
            ChosenGame(
                name=table.name,
                source=self.game_source,
                files=self.game_files,
                rules_version=self.rules_version,
                options=table.options,
                practice_seconds=table.practice_seconds,
                session_seconds=table.session_seconds,
                web_keys=self.game_web_keys,
            )
        ]
        return {each.name: each for each in chosen}

    @property
    def players(self) -> int:
        """The members of a full party."""
        return max(each.web.players for each in self.games.values())

    @property
    def seats(self) -> int:
        """The most that a match has. There is one more than `players` if each plays with a bot."""
        return max(each.seats for each in self.games.values())

    @property
    def netcode_options(self) -> set[str]:
        """Those of our tasks."""
        facts = (each for game in self.games.values() for each in game.task.option_facts.items())
        return {name for name, each in facts if each.is_netcode}

    @property
    def fills_seats(self) -> bool:
        """Whether bots take the seats of those who do not come in time."""
        return self.lobby.fill == "bot"

    @property
    def seats_bots(self) -> bool:
        """Whether anyone may meet a bot."""
        return self.fills_seats or self.seats > self.players

    @property
    def lobby(self) -> LobbyTable:
        return self.settings.lobby or LobbyTable()

    def notices(self, condition: Condition) -> dict[str, str]:
        """The Markdown that is shown before a session of this condition, by its factor."""
        tables = self.settings.design.notices or {}
        texts = {k: each[level_key(condition[k])] for k, each in tables.items() if k in condition}
        return {name: text for name, text in texts.items() if text}

    def text_version(self, text: str) -> str:
        """It changes with a Markdown text, and with any picture, sound or video in it."""
        shown = self.media.hashes_of(addresses_in(text)) if self.media else None
        return fingerprint((text, shown) if shown else text)

    def kind(self, game: ChosenGame) -> GameKind:
        return kind_named(game.name, self.settings, game.web)

    @property
    def kinds(self) -> list[GameKind]:
        return list(dict.fromkeys(map(self.kind, self.games.values())))

    @property
    def uses_frames(self) -> bool:
        return any(each.in_frame for each in self.kinds)

    @property
    def is_only_timed(self) -> bool:
        """Such a game is never one of several."""
        return any(each.is_only_timed for each in self.kinds)

    @property
    def opens_window(self) -> bool:
        return any(each.opens_window for each in self.kinds)

    def as_played_now(self) -> "Study":
        """With the jitter that games get today, whichever it was pinned or locked with."""
        has_jitter = any(self.settings.design.levels_in_any_seat("jitter_ms"))
        return structs.replace(self, jitter_version=JITTER_VERSION if has_jitter else 1)

    def as_only_tried(self) -> "Study":
        """Without what only real participants bind a study to: the consent text, the cursor and its
        copy of our tasks. Pilots and bots leave those to be mended by an upgrade."""
        return structs.replace(
            self,
            texts=self.texts | {"consent": ""},
            delayed_cursors=list(self.games),
            game_files=None,
            game_levels=[structs.replace(each, files=None) for each in self.game_levels],
        )

    def game(self, name: str | None = None) -> ChosenGame:
        """One of `game_levels`, or else the study's only game."""
        return self.games[name if name and self.game_levels else self.settings.game.name]
