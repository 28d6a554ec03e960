"""Finds out, before any participant does, whether this machine can run a study."""

from drizzle.processes import Child
from study_app.design.study import Study


def check_machine(study: Study) -> None:
    if study.settings.game.client == "pygame":
        window = Child("drizzle.clients.window", {})
        try:
            window.answer()
        finally:
            window.stop()
