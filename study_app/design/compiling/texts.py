"""Reads the study's Markdown texts, and words the instructions of a study that has none."""

from pathlib import Path

from study_app.design.compiling.chosen_games import ReadGame
from study_app.design.lessons import MODE, text_of_mode
from study_app.design.questions.question import Question
from study_app.design.reading.files import (
    STARTER,
    is_present,
    or_starter,
)
from study_app.design.reading.markdown import read_markdown
from study_app.design.reading.problems import at
from study_app.design.settings import GAME, DesignTable, Settings
from study_app.design.wording.words import N_, _, translated
from study_app.errors import StudyError

TEXTS = ("welcome", "consent", "instructions", "debrief")
EXPLANATIONS = {
    "responsiveness": N_("**Responsiveness** is how well the game answered your input."),
    "consistency": N_("**Visual consistency** is how free the picture was of glitches."),
}


def read_texts(
    home: Path, settings: Settings, chosen: list[ReadGame], by_game: bool, asked: list[Question]
) -> dict[str, str]:
    """`asked` are the questions after each session."""
    # With several games or modes, each has a page of its own instructions before its first session.
    design = settings.design
    of_modes = {
        text_of_mode(each.table.name, mode): translated(game.instructions)
        for each in chosen
        if len(each.forms(design)) > 1
        for mode, game in each.modes(design).items()
    }
    varied = {GAME: len(chosen) > 1, MODE: bool(of_modes)}
    several = any(varies and name not in design.between for name, varies in varied.items())
    how = _("You will play more than one game.") if several else ""
    if chosen and not (by_game or of_modes):
        how = translated(chosen[0].forms(design)[0].instructions)
    defaults = of_modes | {"instructions": f"{how}\n{_what_is_asked(design, asked)}".strip()}
    names = (*TEXTS, *of_modes)
    return {name: read_text(home / f"{name}.md", defaults.get(name)) for name in names}


def read_text(path: Path, default: str | None) -> str:
    """With no `default`, a file that is missing counts as the starter's."""
    text = ""
    with at(str(path)):
        if default is not None and not is_present(path):
            return default
        text = read_markdown(or_starter(path))
        if not text:
            raise StudyError(
                f"{path} is empty. Write the text, or delete the file to use the default."
            )
    # `init` copies the default consent, which is the default for as long as nobody edits it.
    is_default = default is None and text == (STARTER / path.name).read_text("utf-8").strip()
    return translated(text) if is_default else text


def _what_is_asked(design: DesignTable, asked: list[Question]) -> str:
    if design.staircase:
        return _(
            "The games come in pairs. After each pair, say which game felt more delayed. "
            "If you cannot tell, guess."
        )
    if not asked:
        return ""
    when = (
        _("After each session you will rate it.")
        if design.rate == "every" and not all(each.show_if for each in asked)
        else _("After some of the sessions you will rate the one that you have just played.")
    )
    explained = (_(EXPLANATIONS[each.name]) for each in asked if each.name in EXPLANATIONS)
    return " ".join([when, *explained])
