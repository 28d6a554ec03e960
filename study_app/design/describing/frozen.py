"""What a lock freezes of a study: all of it but the settings for running it."""

import hashlib

import msgspec
from msgspec import structs

from study_app.design.compiling.consent_text import with_recruitment_listed
from study_app.design.compiling.remote import with_implied_check
from study_app.design.operation import Operation
from study_app.design.settings import Settings
from study_app.design.study import Study


def run_with(study: Study, operation: Operation) -> Study:
    """The same study, with other settings for running it."""

    def among(table: msgspec.Struct) -> dict[str, object]:
        return {k: v for k, v in operation._asdict().items() if k in table.__struct_fields__}

    settings = study.settings
    changed = structs.replace(
        settings,
        design=structs.replace(settings.design, **among(settings.design)),
        network=structs.replace(settings.network, **among(settings.network)),
        **among(settings),
    )
    return with_recruitment_listed(with_implied_check(structs.replace(study, settings=changed)))


def frozen_text(study: Study) -> str:
    """One line of JSON. The settings for running the study are at their defaults in it."""
    return msgspec.json.encode(run_with(study, Operation.of(Settings()))).decode()


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
