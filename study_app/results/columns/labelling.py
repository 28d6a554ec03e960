"""Gives the columns of factors and of games' results their labels, which an SPSS file carries."""

from collections.abc import Collection, Sequence

from study_app.design.labels import Labels
from study_app.design.plan import shared_plan
from study_app.design.study import Study
from study_app.results.columns.column import Column, Table


def with_labels(
    table: Table, names: Collection[str], studies: Sequence[Study], labels: Labels
) -> Table:
    plans = [shared_plan(each) for each in studies]

    def labelled(column: Column) -> Column:
        label = labels(column.name)
        levels = [x for plan in plans for x in plan.levels.get(column.factor, ())]
        levels += [False, True] * (column.type == "boolean")
        words = {x: label.bare(x) for x in levels if isinstance(x, bool | str) or label.word(x)}
        return column._replace(title=label.title, words=words)

    return table._replace(
        columns=[labelled(each) if each.name in names else each for each in table.columns]
    )
