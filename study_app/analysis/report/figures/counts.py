"""Figures of how many: ratings at each point, and answers to a question."""

from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from study_app.analysis.report.figures import sheet
from study_app.analysis.statistics import Floats


def distribution(conditions: Sequence[str], points: range, counts: Floats) -> Figure:
    """Stacked shares of each point, by condition. Lightness alone tells the points apart."""
    figure, [axes] = sheet.panels(1, 0.5 + 0.19 * len(conditions))
    figure.set_figwidth(sheet.PAGE_IN)
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    ends, handles = shares.cumsum(axis=1), []
    for index, color in enumerate(mpl.colormaps["cividis"](np.linspace(0, 1, len(points)))):
        boxes = [
            [(left, row - 0.4), (right, row - 0.4), (right, row + 0.4), (left, row + 0.4)]
            for row, (left, right) in enumerate(
                zip((ends - shares)[:, index], ends[:, index], strict=True)
            )
        ]
        axes.add_collection(
            PolyCollection(boxes, facecolor=color, edgecolor="white", linewidth=0.5)
        )
        handles.append(Patch(color=color, label=str(points[index])))
    axes.set_yticks(range(len(conditions)), [sheet.wrapped(each, 3.6, 1) for each in conditions])
    axes.set(xlabel="Share of ratings (%)", xlim=(0, 100), ylim=(len(conditions) - 0.4, -0.6))
    sheet.add_legend(figure, handles)
    return figure


def answers(questions: Mapping[str, Mapping[str, int]]) -> Figure:
    height_in = 0.6 + 0.2 * max(map(len, questions.values()))
    figure, all_axes = sheet.panels(len(questions), height_in)
    for axes, (text, counts) in zip(all_axes, questions.items(), strict=True):
        bars = axes.barh(range(len(counts)), list(counts.values()), color=sheet.COLORS[0])
        axes.bar_label(bars, padding=2)
        axes.set_yticks(range(len(counts)), [sheet.wrapped(each, 1.35, 1) for each in counts])
        axes.invert_yaxis()
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes.set_title(sheet.wrapped(text, sheet.panel_width_in(axes) - 0.4))
        axes.margins(x=0.2)
    sheet.name_axes(figure, all_axes, "Participants", "")
    return figure
