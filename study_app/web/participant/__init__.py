"""The pages that a participant sees. No page, URL or message here may name a condition."""

# Importing a view is what adds its routes.
from study_app.web.participant import (
    check,
    ending,
    frame,
    guard,
    lobby,
    pages,
    party,
    stale,
    strangers,
)
from study_app.web.participant.entering import consent, joining
from study_app.web.participant.playing import browser_game, game, shown_ping
from study_app.web.participant.strangers import refuse_other_browsers

BLUEPRINTS = guard.blueprint, joining.blueprint, ending.blueprint
guard.blueprint.app_url_defaults(strangers.add_mark)
guard.blueprint.add_app_template_global(strangers.address_in_page, "url_for")
for _name, _helper in frame.TEMPLATE_HELPERS.items():
    guard.blueprint.add_app_template_global(_helper, _name)
