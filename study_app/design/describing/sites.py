"""What `check` says of this machine's site. It is not in the outline, which `lock` registers."""

from collections.abc import Iterator

from study_app.design.joining.sites import NamedSite, with_site
from study_app.design.plan import Plan


def site_notes(site: NamedSite, plan: Plan) -> Iterator[str]:
    yield f"Site: {site.name}. Its participants get codes such as {with_site(site.name, 'P001')}."
    groups = site.turns(len(plan.groups))
    rows = plan.groups[groups[0]].sequences
    starts = [f"in group {groups[0] + 1}"] * (len(groups) > 1)
    starts += [f"on row {site.turns(rows)[0] + 1} of the order"] if rows > 1 else []
    if not starts:
        return
    yield f"  It starts {' and '.join(starts)}, unless that is fuller than another."
    if site.rank is None:
        yield (
            "  Another site may start there too. To rule that out, list them all in each study file: "
            f'sites = ["{site.name}", "..."]'
        )
