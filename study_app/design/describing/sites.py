"""What `check` says of this machine's site. It is not in the outline, which `lock` registers."""

from collections.abc import Iterator

from study_app.design.joining.sites import NamedSite, tag_of, with_site
from study_app.design.plan import Plan


def site_notes(site: NamedSite, plan: Plan) -> Iterator[str]:
    yield f"Site: {site.name}. Its participants get codes such as {with_site(site.name, 'P001')}."
    if not (start := _start(site, plan)):
        return
    yield f"  It starts {start}, unless that is fuller than another."
    others = (each for each in site.everyone if tag_of(each) != tag_of(site.name))
    if alike := [each for each in others if _start(site._replace(name=each), plan) == start]:
        yield f"  So does {', '.join(alike)}, because there are too few places for every site."
    elif not site.everyone:
        sure = "" if site.rank is None else ", unless the names count up, as lab-1 and lab-2 do"
        yield (
            f"  Another site may start there too{sure}. To rule that out, list them all at the top "
            f'of each study file: sites = ["{site.name}", "..."]'
        )


def _start(site: NamedSite, plan: Plan) -> str:
    groups = site.turns(len(plan.groups))
    rows = plan.groups[groups[0]].sequences
    starts = [f"in group {groups[0] + 1}"] * (len(groups) > 1)
    starts += [f"on row {site.turns(rows)[0] + 1} of the order"] if rows > 1 else []
    return " and ".join(starts)
