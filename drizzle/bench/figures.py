"""The 2019 paper's Figures 7 to 9."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from drizzle.bench.bitrate import Bitrate
from drizzle.bench.load import Load
from drizzle.bench.stopwatch import PARTS

_COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00")
_MARKERS = "osD^v"
_PAPER_KBPS = {"characters": 320, "video": 1520, "image": 7950}


def draw_bitrates(
    folder: Path, modes: Mapping[str, Bitrate], by_objects: Mapping[str, Sequence[Bitrate]]
) -> Path:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    bars, lines = figure.subplots(1, 2, sharey=True)
    names = sorted(modes, key=lambda name: modes[name].kbps)
    ours = bars.bar(names, [modes[name].kbps for name in names], color=_COLORS[: len(names)])
    bars.bar_label(ours, fmt="{:,.0f}", label_type="center", color="white")
    known = [name for name in names if name in _PAPER_KBPS]
    bars.plot(known, [_PAPER_KBPS[name] for name in known], "k_", ms=45, label="2019 paper")
    bars.set(yscale="log", ylabel="Payload (kb/s)", title="By mode, at 20 objects", ylim=(1, 60000))
    bars.legend(markerscale=0.4, loc="upper left")
    for name, color, marker in zip(names, _COLORS, _MARKERS, strict=False):
        points = by_objects[name]
        x, y = [each.objects for each in points], [each.kbps for each in points]
        lines.plot(x, y, color=color, marker=marker, label=name)
    lines.set(xlabel="Objects on screen", title="By object count")
    lines.legend(reverse=True, loc="center left", bbox_to_anchor=(1, 0.5))
    figure.savefig(path := folder / "bitrate.png", dpi=110)
    return path


def draw_load(folder: Path, loads: Sequence[Load]) -> Path:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    times, memory = figure.subplots(1, 2, width_ratios=(2, 1))
    counts = [load.objects for load in loads]
    parts = [[load.frame_ms[part] for load in loads] for part in PARTS]
    times.stackplot(counts, parts, labels=PARTS, colors=_COLORS)
    baseline = [load.baseline_frame_ms["total"] for load in loads]
    times.plot(counts, baseline, "k.--", label="baseline, total")
    times.axhline(1000 / 30, color="gray", linestyle=":", label="a frame at 30 f/s")
    times.set(xlabel="Objects", ylabel="Time a frame (ms)", xlim=(0, None))
    times.set_ylim(0, max(45, 1.1 * loads[-1].frame_ms["total"]))
    times.set_title(f"The {loads[0].scene} scene, {loads[0].streaming} streaming")
    times.legend(loc="upper right", ncols=3)
    memory.plot(
        counts, [load.snapshot_mb * load.snapshots for load in loads], "o-", color=_COLORS[0]
    )
    memory.set(xlabel="Objects", ylabel="MB", title="Snapshots held at 200 ms", ylim=(0, None))
    figure.savefig(path := folder / f"load-{loads[0].scene}.png", dpi=110)
    return path
