"""The main figure of an outcome: one factor across, one as series, and a panel for the rest.

Its caption is written from what was drawn, so that it cannot describe another figure.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.cells import CellSummary
from study_app.analysis.inference.layout import crossed, in_words, part_of
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.inference.trends import Trend
from study_app.analysis.output.jobs import Looks
from study_app.analysis.report.figures import sheet
from study_app.analysis.report.wording import Words, series_name, units
from study_app.analysis.statistics import Floats
from study_app.design.factors import Condition, distinct
from study_app.design.wording.prose import capital, listed

_MOST_PANELS = 12  # in one figure
_KEY = {
    "curves": "Lines are the fitted curves.",
    "bands": "Bands are their 95% intervals.",
    "joined": "Where no curve was chosen, lines join the means.",
    "only joined": "Lines join the means.",
    "points": "Small marks are the {}' own means.",
    "midpoint": "The grey line is the scale's midpoint.",
    "half": "The grey line is 50%.",
}


class Captioned(NamedTuple):
    caption: str
    figure: Figure


def bars_of(cell: CellSummary, bars: str) -> tuple[str, float, float]:
    """What the bar is called, and how far it goes below and above the mean."""
    if bars == "se":
        return "standard errors", cell.se or 0, cell.se or 0
    if cell.cm95_half is not None:
        return "95% Cousineau–Morey intervals", cell.cm95_half, cell.cm95_half
    low, high = cell.ci95 or (cell.mean, cell.mean)
    return "95% confidence intervals", max(cell.mean - low, 0), max(high - cell.mean, 0)


class _Plot:
    """`places` has the levels of each cell that is shown, by its number."""

    def __init__(
        self,
        found: Analysed,
        across: VariedFactor,
        factors: Sequence[VariedFactor],
        places: dict[int, Condition],
    ) -> None:
        self.found, self.across, self.places, self.words = found, across, places, Words(found)
        self.others = [each for each in factors if each.name != across.name]
        self.series = sorted(
            self.others, key=lambda f: (f is not found.layout.switch, len(f.levels))
        )
        self.series, self.rest = self.series[:1], self.series[1:]
        self.levels = [
            x for x in across.levels if any(p[across.name] == x for p in places.values())
        ]
        self.is_numeric = across._replace(levels=self.levels).is_numeric
        if self.is_numeric:
            self.levels.sort()
        self.labels = [across.label.bare(each) for each in self.levels]
        self.x = np.array(self.levels if self.is_numeric else range(len(self.levels)), float)
        self.lines = distinct(part_of(each, self.series) for each in places.values())
        self.shown_cells: list[int] = []  # in the figure that is being drawn
        self.explained: set[str] = set()  # the keys of `_KEY` that it needs

    def figures(self, looks: Looks) -> Iterator[Captioned]:
        wanted = distinct(part_of(each, self.rest) for each in self.places.values())
        room = 40 if len(wanted) == 1 else 26
        sideways = (
            not self.is_numeric and len(self.labels) * (max(map(len, self.labels)) + 1) > room
        )
        height_in = 0.6 + len(self.x) * (0.26 + 0.06 * len(self.lines)) if sideways else 2.1
        most = max(int(8 / height_in), 1) * 3 if sideways else _MOST_PANELS
        for start in range(0, len(wanted), most):
            shown = wanted[start : start + most]
            figure, all_axes = sheet.panels(len(shown), height_in, sharex=True, sharey=True)
            handles, self.shown_cells, self.explained = {}, [], set()
            for axes, panel in zip(all_axes, shown, strict=True):
                title = series_name(panel, self.rest)
                axes.set_title(sheet.wrapped(title, sheet.panel_width_in(axes)))
                for number, (line, look) in enumerate(zip(self.lines, sheet.looks(), strict=False)):
                    if self._draw(axes, panel | line, number, look, looks, sideways) and line:
                        label = capital(in_words(line, self.series)[0])
                        handles[label] = Line2D([], [], label=label, **look)
            self._label(figure, all_axes, sideways)
            sheet.add_legend(figure, list(handles.values()))
            yield Captioned(self._caption(looks, is_part=len(wanted) > most), figure)

    def _caption(self, looks: Looks, *, is_part: bool) -> str:
        found, shown = self.found, self.shown_cells
        varied = (
            each.label.noun
            for each in (self.across, *self.others)
            if len({self.places[cell].get(each.name) for cell in shown}) > 1
        )
        people = int(found.layout.in_all_cells(found.layout.counts, 0)[:, shown].any(axis=1).sum())
        some = ", in some of the conditions" * (is_part or len(shown) < len(found.cells))
        said = [f"{capital(self.words.noun)} by {listed(varied)}{some} ({units(found, people)})."]
        bars = [bars_of(found.cells[cell], looks.bars) for cell in shown]
        said += [f"Bars are {name}." for name in {name for name, *lengths in bars if any(lengths)}]
        if "joined" in self.explained and "curves" not in self.explained:
            self.explained ^= {"joined", "only joined"}
        return " ".join(
            said
            + [
                text.format(found.layout.unit.many)
                for key, text in _KEY.items()
                if key in self.explained
            ]
        )

    def _draw(
        self,
        axes: Axes,
        at: Condition,
        number: int,
        look: dict[str, Any],
        looks: Looks,
        sideways: bool,
    ) -> bool:
        name, scale = self.across.name, self.words.scale
        own = [cell for cell, levels in self.places.items() if part_of(levels, self.others) == at]
        if not own:
            return False
        # Series are set a little apart, so that their bars do not overlap.
        step = 0.5 * np.diff(self.x).min() / max(len(self.lines), 3)
        step = min(step, np.ptp(self.x) / 70) if self.is_numeric else step
        x = self.x[[self.levels.index(self.places[cell][name]) for cell in own]]
        x = x + (number - (len(self.lines) - 1) / 2) * step
        cells = [self.found.cells[cell] for cell in own]
        y = scale * np.array([cell.mean for cell in cells])
        bars = scale * np.array([bars_of(cell, looks.bars)[1:] for cell in cells]).T
        trend = next((t for t in self.found.trends if (t.factor.name, t.at) == (name, at)), None)
        self.shown_cells += own
        if looks.points:
            self.explained.add("points")
            values = scale * self.found.layout.in_all_cells(self.found.layout.means)[:, own]
            spread = x + np.random.default_rng(number).uniform(-0.5, 0.5, values.shape) * step
            dots = (values, spread) if sideways else (spread, values)
            style = sheet.but(look, linestyle="", markersize=2, markeredgewidth=0)
            axes.plot(*map(np.ravel, dots), alpha=0.35, **style)
        if trend and self.is_numeric:
            self.explained |= _draw_curve(axes, trend, scale, look)
        elif self.is_numeric:
            self.explained.add("joined")
        style = sheet.but(look, linestyle="") if trend or not self.is_numeric else look
        if sideways:
            axes.errorbar(y, x, xerr=bars, capsize=2, elinewidth=0.9, **style)
        else:
            axes.errorbar(x, y, yerr=bars, capsize=2, elinewidth=0.9, **style)
        return True

    def _label(self, figure: Figure, all_axes: list[Axes], sideways: bool) -> None:
        first, outcome = all_axes[0], self.found.outcome
        low, high = first.get_xlim() if sideways else first.get_ylim()
        if limits := (0, 100) if outcome.answers else outcome.limits:
            self.explained.add("half" if outcome.answers else "midpoint")
            margin = (limits[1] - limits[0]) / 25
            drawn = [a.dataLim.intervalx if sideways else a.dataLim.intervaly for a in all_axes]
            low, high = (
                min(limits[0], np.min(drawn)) - margin,
                max(limits[1], np.max(drawn)) + margin,
            )
            for axes in all_axes:
                line = axes.axvline if sideways else axes.axhline
                line(sum(limits) / 2, color="0.75", linewidth=0.6, zorder=0)
        elif min(cell.mean for cell in self.found.cells) >= 0:
            low = min(low, 0)
        if outcome.points:
            (first.xaxis if sideways else first.yaxis).set_major_locator(
                MaxNLocator(7, integer=True)
            )
        titles = self.across.label.title, self.words.axis
        if sideways:
            first.set(xlim=(low, high), ylim=(len(self.x) - 0.5, -0.5))
            first.set_yticks(self.x, [sheet.wrapped(capital(each), 1.6) for each in self.labels])
            titles = self.words.axis, ""
        else:
            first.set_ylim(low, high)
            if self.is_numeric:
                sheet.tick_at_levels(first, self.x.tolist(), self.labels)
            else:
                first.set_xticks(self.x, self.labels)
                first.set_xlim(-0.5, len(self.x) - 0.5)
        sheet.name_axes(figure, all_axes, *titles)


def _draw_curve(axes: Axes, trend: Trend, scale: float, look: dict[str, Any]) -> set[str]:
    """It returns what the caption must explain."""
    x, batch = trend.along(60)
    drawn = {"curves" if trend.curve else "joined"}
    axes.plot(x, scale * batch[0], **sheet.but(look, marker=""))
    fitted: Floats = scale * batch[1:][~np.isnan(batch[1:, 0])]
    if trend.curve and len(fitted) > 0.95 * len(batch):
        low, high = np.quantile(fitted, (0.025, 0.975), axis=0)
        axes.fill_between(x, low, high, color=look["color"], alpha=0.13, linewidth=0)
        drawn.add("bands")
    return drawn


def means(found: Analysed, across: VariedFactor, looks: Looks) -> Iterator[Captioned]:
    factors = found.layout.factors
    return _Plot(found, across, factors, dict(enumerate(crossed(factors)))).figures(looks)


def curves(found: Analysed, across: VariedFactor, looks: Looks) -> Iterator[Captioned]:
    """Only the conditions that lie on a curve along this one of the design's own factors."""
    layout = found.layout
    others = [each for each in layout.originals if each is not across]
    rows = [each.at for each in found.trends if each.factor is across]
    places = {
        cell: levels
        for cell, levels in enumerate(layout.conditions)
        if part_of(levels, others) in rows
        and across.quantity(levels.get(across.name, "")) is not None
    }
    return _Plot(found, across, layout.originals, places).figures(looks) if places else iter(())
