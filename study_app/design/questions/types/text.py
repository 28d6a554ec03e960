from random import Random

from study_app.design.questions.question import Question, Value
from study_app.design.reading.values import wrong
from study_app.design.wording.words import _, language

MAX_TEXT = 10_000


class TextQuestion(Question, kw_only=True):
    type: str = "text"
    seconds = 30
    longest = MAX_TEXT

    def expected(self, key: str) -> str:
        if isinstance(self.expect, list | bool) or not str(self.expect).strip():
            raise wrong(key, self.expect, "some text in quotes")
        return str(self.expect).strip()

    def is_failed_by(self, answer: Value) -> bool:
        return str(answer or "").casefold().split() != str(self.expect).casefold().split()

    def read(self, posted: list[str]) -> str:
        text = posted[0].replace("\r\n", "\n")  # Browsers send a line break as two characters.
        if len(text) > self.longest:
            raise ValueError(
                _(
                    "This has %(length)s characters. Please shorten it to %(most)s or fewer.",
                    length=language().number(len(text)),
                    most=language().number(self.longest),
                )
            )
        return text

    def any_answer(self, random: Random) -> str:
        return "simulated"

    def in_codebook(self) -> str:
        return ""

    def in_methods(self) -> str:
        return "Free text"
