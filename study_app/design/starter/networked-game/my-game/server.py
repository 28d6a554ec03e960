"""The server of Gather. It has all the rules, so each key takes a round trip to show."""

import argparse
import asyncio
import contextlib
import json
import math
import os
import random
from pathlib import Path

from websockets import ConnectionClosed
from websockets.asyncio.server import ServerConnection, serve

WIDTH, HEIGHT, TICK_S = 800, 600, 1 / 60
SPEED, REACH = 320, 28  # pixels a second, and how near counts as a touch


class Gather:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.x, self.y = WIDTH / 2, HEIGHT / 2
        self.steering = {"number": 0, "dx": 0, "dy": 0}  # the page's last message
        self.time_s = self.safe_until_s = 0.0
        self.rings = self.hits = 0
        self.ring = self.far_place()
        self.orbits = [(x, y, self.random.uniform(0, 7)) for x in (190, 610) for y in (160, 440)]

    def far_place(self) -> tuple[float, float]:
        while True:
            place = self.random.uniform(60, WIDTH - 60), self.random.uniform(60, HEIGHT - 60)
            if 200 < math.dist(place, (self.x, self.y)) < 350:
                return place

    def mines(self) -> list[tuple[float, float]]:
        turned = [(x, y, angle + self.time_s) for x, y, angle in self.orbits]
        return [(x + 90 * math.cos(angle), y + 90 * math.sin(angle)) for x, y, angle in turned]

    def tick(self) -> None:
        if not self.steering["number"]:  # All stands still until the first key.
            return
        self.time_s += TICK_S
        dx, dy = self.steering["dx"], self.steering["dy"]
        step = SPEED * TICK_S / (math.hypot(dx, dy) or 1)
        self.x = min(max(self.x + dx * step, 14), WIDTH - 14)
        self.y = min(max(self.y + dy * step, 14), HEIGHT - 14)
        if math.dist(self.ring, (self.x, self.y)) < REACH:
            self.rings, self.ring = self.rings + 1, self.far_place()
        is_hit = any(math.dist(mine, (self.x, self.y)) < REACH for mine in self.mines())
        if is_hit and self.time_s >= self.safe_until_s:
            self.hits, self.safe_until_s = self.hits + 1, self.time_s + 1

    def results(self) -> dict[str, int]:
        """`score` is the session's score, and each other name becomes a column."""
        return {"score": self.rings - self.hits, "rings": self.rings, "mines_hit": self.hits}

    def state(self) -> dict[str, object]:
        return {
            "ball": (self.x, self.y),
            "ring": self.ring,
            "mines": self.mines(),
            "hurt": self.time_s < self.safe_until_s,
            "score": self.rings - self.hits,
            "heard": self.steering["number"],
        }


async def run(game: Gather, page: ServerConnection, results: Path | None) -> None:
    clock, saved = asyncio.get_running_loop().time, None
    due = clock()
    with contextlib.suppress(ConnectionClosed):
        while True:
            game.tick()
            # The server is ended at the time limit, so the file is whole and current at all times.
            if results and saved != game.results():
                saved, draft = game.results(), results.with_suffix(".draft")
                draft.write_text(json.dumps(saved), "utf-8")
                draft.replace(results)
            await page.send(json.dumps(game.state()))
            due += TICK_S
            await asyncio.sleep(due - clock())


async def main(seed: int, results: Path | None) -> None:
    async def play(page: ServerConnection) -> None:
        game = Gather(seed)
        running = asyncio.create_task(run(game, page, results))
        with contextlib.suppress(ConnectionClosed):
            async for message in page:
                game.steering = json.loads(message)
        await running

    # On loopback, nobody can reach it but through the study, which adds the latency.
    async with serve(play, "127.0.0.1", int(os.environ["PORT"]), compression=None) as server:
        await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--results", type=Path)
    asyncio.run(main(**vars(parser.parse_args())))
