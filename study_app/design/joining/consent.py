"""Consent item by item. Each item is one box on the consent page, and one column in exports."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from study_app.design.questions.rules import column_name
from study_app.design.reading.problems import at
from study_app.design.reading.values import lowered, read_table, read_value
from study_app.errors import StudyError

_PREFIX = "consent_"


class ConsentItem(Struct, kw_only=True):
    name: str
    text: Annotated[str, Meta(min_length=1)]
    required: bool = True
    needed_to_publish: bool | UnsetType = UNSET  # Unset means true.

    @property
    def column(self) -> str:
        """Also the name of its box, and of the answer that stores whether that was ticked."""
        return _PREFIX + self.name.lower().removeprefix(_PREFIX)


class ConsentTable(Struct, kw_only=True):
    items: list[ConsentItem] = []

    def __post_init__(self) -> None:
        """No participant sees `needed_to_publish`. So, like a label, it is no part of a version."""
        self.items = [structs.replace(each, needed_to_publish=UNSET) for each in self.items]


def not_needed_to_publish(raw: Mapping[str, Any]) -> set[str]:
    """The columns of the items of which a whole study file says so."""
    written = read_table("consent", lowered(raw).get("consent", {}), ["items"]).get("items", [])
    items = read_value("consent.items", written, list[ConsentItem])
    return {each.column for each in items if each.needed_to_publish is False}


def check_consent(table: ConsentTable) -> None:
    taken = {"consent_version": "the consent's version"}
    for number, item in enumerate(table.items, 1):
        key = f"consent.items[{number}]"
        with at(f"{key}.name"):
            column = column_name(key, item.name, _PREFIX)
            if taken.setdefault(column, key) != key:
                raise StudyError(
                    f"{key} needs another name: {column} is the column of {taken[column]}."
                )
