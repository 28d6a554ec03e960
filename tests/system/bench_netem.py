"""Does netem's jitter keep the mean? As root: `python -m tests.system.bench_netem`

It runs in the tests' guest, on a clock that counts instructions. So the figures are those of one
core that runs a billion of them a second, however slow the emulator is. It fails if a game's mean is
over 3% off.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from drizzle.network.impairments.delay import Delay
from tests.support import guest
from tests.support.streams import Stream, flow
from tests.system.netem_checks import load, opened

RTT_MS, JITTER_MS, SECONDS, TARGET_PERCENT = 200, 100, 8, 3
CASES = ((1, 10), (1, 300), (10, 10), (10, 300))  # games, and messages a second in each


def measure(games, rate):
    streams = [Stream(rate) for _ in range(games)]
    with opened() as netem:
        for seed, each in enumerate(streams):
            netem.apply(each.port, Delay(RTT_MS, JITTER_MS, seed), udp=True)
        flow(streams, SECONDS)
    means = [statistics.fmean(each.times("up", "down")) for each in streams]
    met = all(abs(100 * (mean / RTT_MS - 1)) <= TARGET_PERCENT for mean in means)
    print(
        f"{games:2} x {rate:3} a second: mean {statistics.fmean(means):.1f} ms, games from "
        f"{min(means):.1f} to {max(means):.1f}: {'met' if met else 'MISSED'}"
    )


def main():
    if reason := guest.lacking():
        sys.exit(f"This cannot run: {reason}.")
    with tempfile.TemporaryDirectory() as folder:
        console = guest.run("tests.system.bench_netem", Path(folder), 1800)
    print(console)
    sys.exit(console.count(": met") != len(CASES))


if __name__ == "__main__":
    if sys.platform == "linux" and guest.inside():
        for module in guest.MODULES:
            load(module)
        for case in CASES:
            measure(*case)
    else:
        main()
