"""Whether a study's games can bear a bonus, and what `check` says of it."""

from collections.abc import Iterator
from pathlib import Path

from study_app.design.reading.problems import Problem
from study_app.design.study import Study


def require_scores(study: Study, home: Path) -> None:
    for game in study.games.values() if study.settings.payment else ():
        if cause := study.kind(game).lacks_score(game, study.settings, home):
            raise Problem("payment", f"[payment] pays for points, and {cause}")


def bonus_notes(study: Study) -> Iterator[str]:
    payment, recruitment = study.settings.payment, study.settings.recruitment
    if not payment:
        return
    yield f"Bonus: {payment.rule}. A higher score must be the better one."
    for game in study.games.values():
        if doubt := study.kind(game).score_doubt(game):
            yield f"  {doubt}"
    if not payment.bonus_max:
        yield (
            "  Warning: there is no payment.bonus_max, so nothing limits what you promise. A bonus "
            f"over {payment.written(payment.most_unasked)} is left off the list to pay."
        )
    if not payment.currency:
        yield '  The pages show amounts with no currency. To name one, add currency = "GBP" or another.'
    elif recruitment and recruitment.platform == "prolific":
        yield (
            "  Prolific pays the numbers in your study's currency there, and converts nothing. "
            f"Make sure that it is {payment.currency}."
        )
    if recruitment and recruitment.redirect:
        yield "  Recruits stay to read their bonus, and get a link in place of recruitment.redirect."
