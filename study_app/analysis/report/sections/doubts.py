"""What the checks hold against the main outcomes. The short report has a sentence for each kind."""

import enum
from collections import defaultdict
from collections.abc import Iterable, Iterator

from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.document import see
from study_app.analysis.report.wording import Words
from study_app.design.wording.prose import capital, listed

_MOST_REFERENCES = 3


class Doubt(enum.Enum):
    """Each has a place for the outcomes, and one for the references."""

    CHECK = "another model, run as a check, disagrees about which effects on {} are significant{}."
    FLAGGED = "leaving out the flagged sessions changes which effects on {} are significant{}."
    MOSTLY_FLAGGED = "without the flagged sessions, too little is left to test {}{}."
    ROSE = "{} rose significantly from early sessions to late ones{}."
    FELL = "{} fell significantly from early sessions to late ones{}."
    ONE_ORDER = "everyone had the same order, so learning and tiredness are part of every difference in {}{}."


class Doubts:
    def __init__(self, main: Iterable[Analysed]) -> None:
        self._main = {Words(each).name for each in main}
        self._noted: dict[Doubt, list[tuple[str, str]]] = defaultdict(list)

    def note(self, doubt: Doubt, outcomes: Iterable[Analysed], reference: str = "") -> None:
        own = (each for each in map(Words, outcomes) if each.name in self._main)
        self._noted[doubt] += [(each.noun, reference) for each in own]

    def sentences(self) -> Iterator[str]:
        for doubt in (each for each in Doubt if self._noted[each]):
            nouns, references = zip(*self._noted[doubt], strict=True)
            where = see(*list(dict.fromkeys(references))[:_MOST_REFERENCES])
            yield capital(doubt.value.format(listed(nouns), where))
