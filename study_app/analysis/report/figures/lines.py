"""Figures of staircases, of Fitts' law, and of the checks."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from study_app.analysis.dataset import Staircases, StaircaseTrack
from study_app.analysis.inference.fitts import FittsLine
from study_app.analysis.inference.psychometric import Fitted
from study_app.analysis.report.figures import sheet

TRACKS_A_FIGURE = 40


def tracks(stairs: Staircases, shown: Sequence[StaircaseTrack]) -> Figure:
    """A filled dot is a right answer, and an open one a wrong one."""
    figure, all_axes = sheet.panels(len(shown), 2 if len(shown) < 3 else 0.95, across=5)
    longest = max(len(each.walk.comparisons) for each in stairs.tracks)
    highest = max(one.level for each in stairs.tracks for one in each.walk.comparisons)
    margin, dark = (highest - stairs.reference) / 12, sheet.COLORS[0]
    ticks = MaxNLocator(2, integer=True).tick_values(0, longest)
    levels = MaxNLocator(2).tick_values(stairs.reference, highest)
    for number, (axes, track) in enumerate(zip(all_axes, shown, strict=True)):
        y = np.array([each.level for each in track.walk.comparisons])
        x, right = np.arange(1, len(y) + 1), [each.correct for each in track.walk.comparisons]
        axes.plot(x, y, color="0.6", linewidth=0.6)
        for answer, face in ((True, dark), (False, "white")):
            these = [each is answer for each in right]
            axes.plot(x[these], y[these], "o", color=dark, markerfacecolor=face, ms=2.2, mew=0.5)
        if (threshold := track.walk.threshold) is not None:
            dashes = ":" if track.walk.bound else "--"
            axes.axhline(threshold, color=sheet.COLORS[5], linestyle=dashes, linewidth=0.8)
        axes.text(1, 1, track.subject[:16], transform=axes.transAxes, ha="right", va="top", size=8)
        axes.set_xticks(list(ticks) if number >= len(shown) - 5 else [])
        axes.set_yticks([] if number % 5 else list(levels))
        # The id stands in the room above the track.
        axes.set(xlim=(0, longest + 1), ylim=(stairs.reference - margin, highest + 4 * margin))
    sheet.name_axes(figure, all_axes, "Comparison", stairs.label.title)
    return figure


def psychometric(stairs: Staircases, fits: Sequence[Fitted], names: Sequence[str]) -> Figure:
    """A marker's area grows with the number of answers at its level."""
    figure, [axes] = sheet.panels(1, 2.2)
    most, handles = max(each.asked.max() for each in fits), []
    for (result, levels, right, asked), name, look in zip(fits, names, sheet.looks(), strict=False):
        sizes = 4 + 40 * asked / most
        axes.scatter(levels, 100 * right / asked, sizes, look["color"], marker=look["marker"])
        if result.scale and result.shape:
            x = np.linspace(levels[0], levels[-1], 80)
            grown = np.exp(
                (result.shape * np.log((x - stairs.reference) / result.scale)).clip(-50, 6)
            )
            axes.plot(x, 100 - 50 * np.exp(-grown), **sheet.but(look, marker=""))
        handles += [Line2D([], [], label=name, **look)] * bool(name)
    axes.axhline(100 * stairs.target, color="0.75", linewidth=0.6, zorder=0)
    axes.set_ylim(min(45, axes.get_ylim()[0]), 104)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    sheet.name_axes(figure, [axes], stairs.label.title, "Right answers (%)")
    sheet.add_legend(figure, handles)
    return figure


def fitts(lines: Sequence[FittsLine], names: Sequence[str], time: str) -> Figure:
    figure, [axes] = sheet.panels(1, 2.2)
    handles = []
    for (result, bits, times), name, look in zip(lines, names, sheet.looks(), strict=False):
        ends = np.array([bits.min(), bits.max()])
        axes.plot(bits, times, **sheet.but(look, linestyle=""))
        axes.plot(ends, result.a + result.b * ends, **sheet.but(look, marker=""))
        handles += [Line2D([], [], label=name, **look)] * bool(name)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    sheet.name_axes(figure, [axes], "Index of difficulty (bits)", time)
    sheet.add_legend(figure, handles)
    return figure


def by_position(residuals: Mapping[str, Mapping[int, float]]) -> Figure:
    figure, all_axes = sheet.panels(len(residuals), 1.7)
    for axes, (name, points) in zip(all_axes, residuals.items(), strict=True):
        axes.axhline(0, color="0.6", linewidth=0.6)
        axes.plot(list(points), list(points.values()), "o-", color=sheet.COLORS[0], markersize=2.5)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.set_title(sheet.wrapped(name, sheet.panel_width_in(axes)))
    sheet.name_axes(figure, all_axes, "Position in the order", "Less the condition's mean")
    return figure


def corrections(rates: Sequence[float], ratings: Sequence[float]) -> Figure:
    figure, [axes] = sheet.panels(1, 2.1)
    points = Counter(zip(np.round(rates, 1).tolist(), ratings, strict=True))
    x, y = zip(*points, strict=True)
    sizes = [300 * count / max(*points.values(), 50) for count in points.values()]
    axes.scatter(x, y, sizes, sheet.COLORS[0], alpha=0.5, linewidths=0)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.margins(0.1)
    sheet.name_axes(figure, [axes], "Visible corrections a second", "Consistency rating")
    return figure
