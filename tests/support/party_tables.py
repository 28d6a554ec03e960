"""Simulated tables of people who played together."""

import itertools

import numpy as np

from tests.support.reports import write_table

OPTIONS = ["--subject", "id", "--within", "latency_ms", "--within", "other_latency_ms"]
CROSSED = list(itertools.product((0, 200), repeat=2))
FIVE_CELLS = [(0, 0), (100, 0), (0, 100), (200, 0), (0, 200)]
HEADER = "id,team,latency_ms,other_latency_ms,fun,lead,won,total"


def party_rows(conditions=CROSSED, parties=8):
    """Partners have fun alike, `lead` and `won` are zero-sum, and `total` is the pair's."""
    random, rows = np.random.default_rng(1), []
    for party, (first, second) in itertools.product(range(parties), conditions):
        mood, lead = random.normal(50, 5), round(random.normal((second - first) / 20, 9), 3)
        total = round(random.normal(80 - (first + second) / 10, 9), 3)
        for seat, own, other, sign in ((1, first, second, 1), (2, second, first, -1)):
            fun = round(mood - own / 20 - other / 50 + random.normal(), 3)
            values = fun, sign * lead, int(sign * lead > 0), total
            rows.append([f"P{party}{seat}", f"T{party}", own, other, *values])
    return rows


def party_table(path, rows, *outcomes, header=HEADER):
    """The arguments of `analyze` for it, but for --party."""
    named = (part for each in outcomes for part in ("--outcome", each))
    return [write_table(path / "parties.csv", header, rows), *OPTIONS, *named]
