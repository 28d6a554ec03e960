"""What all figures share: a journal's sizes, looks that survive grey print, and the files."""

import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

COLUMN_IN, PAGE_IN = 3.3, 6.9  # the widths of one column and of two
CHARACTER_IN = 0.065  # the width of a digit
COLORS = ("#0b3c78", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")  # after Okabe and Ito
_WIDER_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")

mpl.rcParams.update(
    {
        "font.family": [
            "STIXGeneral",  # It is like a journal's Times, and three times as quick to embed as
            "DejaVu Sans",  # this one, which has more letters.
            *sorted(set(_WIDER_FONTS).intersection(font_manager.get_font_names())),
        ],
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.limits": (-9, 12),
        "axes.formatter.useoffset": False,
        "figure.labelsize": 9,
        "legend.columnspacing": 1.2,
        "legend.frameon": False,
        "legend.handlelength": 2.8,
        "legend.handletextpad": 0.5,
        "lines.linewidth": 1.1,
        "lines.markersize": 4.5,
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
        "svg.hashsalt": "drizzle",  # so that the same data gives the same file
        "text.parse_math": False,  # Labels are users' text.
    }
)


def looks() -> Iterator[dict[str, Any]]:
    """Series differ in marker and line as well as in colour."""
    parts = map(
        itertools.cycle, (COLORS, "os^DvPX", ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))))
    )
    return ({"color": c, "marker": m, "linestyle": line} for c, m, line in zip(*parts, strict=True))


def but(look: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return look | changes


def wrapped(text: str, width_in: float, most_lines: int = 2) -> str:
    width = int(width_in / (0.88 * CHARACTER_IN))
    return textwrap.fill(text, width, max_lines=most_lines, placeholder="…")


def panels(
    count: int, height_in: float, *, across: int = 3, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """One panel takes a column, and several take the page's width."""
    columns = 2 if count == 4 and across == 3 else min(count, across)
    rows = math.ceil(count / columns)
    size = COLUMN_IN if columns == 1 else PAGE_IN, min(height_in * rows + 0.3, 8)
    figure = Figure(figsize=size, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare, above in zip(axes[count:], axes[count - columns :], strict=False):
        spare.set_visible(False)
        above.tick_params(labelbottom=True)
    return figure, axes[:count]


def panel_width_in(axes: Axes) -> float:
    spec = axes.get_subplotspec()
    columns = spec.get_gridspec().ncols if spec else 1
    return ((COLUMN_IN if columns == 1 else PAGE_IN) - 0.7) / columns - 0.15


def add_legend(figure: Figure, handles: Sequence[Artist]) -> None:
    """Above the panels, where it hides nothing, in as many columns as fit."""
    labels = [
        wrapped(str(each.get_label()), figure.get_figwidth() - 0.7).lstrip("_") for each in handles
    ]
    for columns in range(len(handles), 0, -1):
        legend = figure.legend(handles, labels, loc="outside upper center", ncols=columns)
        box = legend.get_window_extent()
        if columns == 1 or box.width < 0.97 * figure.bbox.width:
            figure.set_figheight(figure.get_figheight() + 0.85 * box.height / figure.dpi)
            return
        legend.remove()


def tick_at_levels(axes: Axes, levels: Sequence[float], labels: Sequence[str]) -> None:
    """Every level has a tick, and as many have a label as there is room for."""
    inch = (levels[-1] - levels[0]) / (0.9 * panel_width_in(axes))

    def fit(a: int, b: int) -> bool:
        room = (len(labels[a]) + len(labels[b])) / 2 + 0.7
        return levels[b] - levels[a] >= room * CHARACTER_IN * inch

    kept = [0]
    for index in range(1, len(levels)):
        kept += [index] * fit(kept[-1], index)
    axes.set_xticks([levels[i] for i in kept], [labels[i] for i in kept])
    axes.set_xticks(levels, minor=True)


class Drawn(NamedTuple):
    width_in: float
    files: dict[str, bytes]  # by their endings


def draw(figure: Figure, simulated: bool) -> Drawn:
    """A figure of bots says so, because it may be copied without its caption."""
    if simulated:
        figure.set_figheight(figure.get_figheight() + 0.1)
        if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
            engine.set(rect=(0, (strip := 0.1 / figure.get_figheight()), 1, 1 - strip))
        figure.text(0.995, 0.005, "SIMULATED", color="#a3260f", size=6, ha="right", va="bottom")
    drawn = {form: io.BytesIO() for form in ("png", "pdf", "svg")}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure.savefig(drawn["png"], format="png", dpi=300, pil_kwargs={"compress_level": 3})
        figure.set_layout_engine("none")  # The layout is known now, and is the slow part.
        figure.savefig(drawn["pdf"], format="pdf", metadata={"CreationDate": None})
        figure.savefig(drawn["svg"], format="svg", metadata={"Date": None})
    return Drawn(figure.get_figwidth(), {form: each.getvalue() for form, each in drawn.items()})


def name_axes(figure: Figure, all_axes: Sequence[Axes], x: str, y: str) -> None:
    """Several panels share one name for each axis."""
    y = wrapped(y, figure.get_figheight() - 0.4)
    if len(all_axes) == 1:
        all_axes[0].set(xlabel=wrapped(x, figure.get_figwidth() - 1), ylabel=y)
    else:
        figure.supxlabel(x)
        figure.supylabel(y)
