"""Whether a backup belongs in this study, and which codes its people get here."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from drizzle.files import excerpt
from study_app.design.joining.sites import tag_of
from study_app.design.plan import Plan
from study_app.design.reading.values import show
from study_app.design.wording.prose import some
from study_app.errors import StudyError
from study_app.workflow.merging.records import PersonRecord


def require_same_study(source: Path, theirs: Sequence[Plan], ours: Collection[Plan]) -> None:
    """Studies that were set up apart share no id, so this goes by what they are."""

    def are_alike(one: Plan, other: Plan) -> bool:
        same_title = one.study.settings.title == other.study.settings.title
        same_game = not one.study.games.keys().isdisjoint(other.study.games)
        return one.pool == other.pool or (same_title and same_game)

    if theirs and not any(are_alike(one, other) for one in theirs for other in ours):
        study = theirs[-1].study
        raise StudyError(
            f"{source} seems to be of another study: {excerpt(show(study.settings.title))}, with "
            f"{excerpt(', '.join(study.games))}. Its conditions differ from this study's, and so does "
            "its title or its game. If it is this study all the same, add --force."
        )


def sites_of(
    source: Path,
    newcomers: Mapping[str, PersonRecord],
    ours: Collection[PersonRecord],
    *,
    here: str,
    there: str,
    named: str,
) -> dict[str, str]:
    """The site that each newcomer gets, by their key. `named` is the experimenter's word for `there`.

    People keep the codes that they were told. Only if one is taken, because they enrolled before their
    machine had a name of its own, do they get that name in front.
    """
    enrolled = [each for each in newcomers.values() if not each.row["merged"]]
    if enrolled and here and tag_of(named or there) == tag_of(here):
        raise StudyError(
            f"{source} is from the site {show(named or there)}, which is this machine's own name, but "
            f"it has other people: {some(each.code for each in enrolled)}. Give the other machine a "
            "site of its own in study.toml, and add --site with that name. If it is a later backup "
            "of this machine, use `drizzle-study restore`."
        )
    spellings = {tag_of(each.row["site"]): each.row["site"] for each in ours}
    taken, sites, clashes = {each.code for each in ours}, {}, []
    misnamed = {"", tag_of(here)} if named else set()

    def must_change(person: PersonRecord) -> bool:
        is_misnamed = not person.row["merged"] and tag_of(person.row["site"]) in misnamed
        return is_misnamed or person.code in taken

    for key, person in sorted(newcomers.items(), key=lambda each: must_change(each[1])):
        site = person.row["site"]
        if must_change(person):
            site = named or ("" if person.row["merged"] else there) or site
        if person.code_at(site) in taken:
            clashes.append(person.code)
        taken.add(person.code_at(site))
        sites[key] = spellings.setdefault(tag_of(site), site)
    if clashes:
        raise StudyError(
            f"{source} has people whose codes belong to others here: {some(clashes)}. Their machine "
            "had no site of its own when they enrolled. Add --site NAME with a name that no other "
            "site has, and their codes will begin with it."
        )
    return sites
