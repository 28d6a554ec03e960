"""How many took part at each site, in a study that ran on several machines."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from study_app.analysis.report.text import count, gap, listed
from study_app.analysis.study.data import StudyData


def sites(data: StudyData) -> Iterator[str]:
    enrolled = Counter(row.get("site") or "" for row in data.participants)
    if not any(enrolled):
        return
    analysed = Counter(row["site"] or "" for row in data.people)
    names = sorted(enrolled, key=lambda name: (not name, name))

    def where(name: str) -> str:
        return f"at the site “{name}”" if name else "on a machine that had no name yet"

    each = (f"{enrolled[name]} {where(name)} ({analysed[name]} analysed)" for name in names)
    yield f"Of those who enrolled, there were {listed(each)}."
    if not names[1:]:
        return
    versions: dict[str, dict[str, None]] = defaultdict(dict)
    for row in data.participants:
        versions[row["site"] or ""][row["study_version"]] = None
    named = [name for name in names if name]
    if len({frozenset(versions[name]) for name in named}) > 1:
        ran = "; ".join(f"{listed(versions[name])} at “{name}”" for name in named)
        yield f"The sites ran different versions of the study: {ran}."
    if analysed.keys() - {""} and len(analysed) > 1:
        yield f"We analysed the {count(len(analysed), 'site')} together." * ("" not in analysed)
        yield gap("how the sites' rooms and equipment differed")
