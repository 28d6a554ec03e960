"""The flow of participants, in the manner of CONSORT: steps down the left, and who left beside them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from study_app.analysis.report.figures import sheet

# In inches
_LINE, _PAD, _INDENT = 0.14, 0.05, 0.1
_SPINE, _EXIT_LEFT, _EDGE = 0.35, 0.7, 0.03
_BETWEEN, _LONE_ARROW = 0.07, 0.2
_LINES = {"color": "black", "linewidth": 0.7}


class Box(NamedTuple):
    title: str
    n: int
    parts: Sequence[tuple[str, int | None]] = ()  # One without a number heads those after it.
    is_exit: bool = False


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "mutation_scale": 7, "shrinkA": 0, "shrinkB": 0, **_LINES}
    axes.annotate("", end, start, arrowprops=look)


def _draw(axes: Axes, box: Box, top: float) -> float:
    """It returns the box's lower edge."""
    left, right = _EXIT_LEFT if box.is_exit else _EDGE, sheet.COLUMN_IN - _EDGE
    y = top + _PAD
    for index, (words, n) in enumerate([(box.title, box.n), *box.parts]):
        x = left + 1.5 * _PAD + _INDENT * (index > 0 and n is not None)
        look: dict[str, Any] = {"size": 8 if index else 9, "weight": "normal" if index else "bold"}
        for line in sheet.wrapped(words, right - x - 0.4, 3).splitlines():
            y += _LINE
            axes.text(x, y - 0.03, line, style="italic" if n is None else "normal", **look)
        if n is not None:
            axes.text(right - 1.5 * _PAD, y - 0.03, f"{n:,}", ha="right", **look)
    size = right - left, y + _PAD - top
    fill = "white" if box.is_exit else "0.92"
    axes.add_patch(Rectangle((left, top), *size, facecolor=fill, edgecolor="black", linewidth=0.7))
    return y + _PAD


def flow(boxes: Sequence[Box]) -> Figure:
    """The first box and the last are steps."""
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, sheet.COLUMN_IN))
    axes.set_axis_off()
    step_end = y = _draw(axes, boxes[0], _EDGE)
    for box in boxes[1:]:
        top = y + (_LONE_ARROW if y == step_end and not box.is_exit else _BETWEEN)
        y = _draw(axes, box, top)
        if box.is_exit:
            level = top + _PAD + _LINE / 2
            _arrow(axes, (_SPINE, level), (_EXIT_LEFT, level))
        else:
            _arrow(axes, (_SPINE, step_end), (_SPINE, top))
            step_end = y
    height_in = y + 0.14  # with room for the mark of simulated data
    axes.set_ylim(height_in, 0)
    figure.set_size_inches(sheet.COLUMN_IN, height_in)
    return figure
