"""The server of Gather, for one player or several.

It has all the rules, so each key takes a round trip to show.
"""

import argparse
import asyncio
import contextlib
import json
import math
import os
import random
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from websockets import ConnectionClosed
from websockets.asyncio.server import ServerConnection, broadcast, serve

WIDTH, HEIGHT, TICK_S = 800, 600, 1 / 60
SPEED, REACH = 320, 28  # pixels a second, and how near counts as a touch

Place = tuple[float, float]


@dataclass
class Ball:
    x: float
    y: float
    dx: int = 0
    dy: int = 0
    heard: int = 0  # the number of its page's last message
    is_playing: bool = False  # whether its page's clock runs
    rings: int = 0
    hits: int = 0
    safe_until_s: float = 0

    @property
    def score(self) -> int:
        return self.rings - self.hits

    def distance(self, place: Place) -> float:
        return math.dist(place, (self.x, self.y))

    def move(self) -> None:
        step = SPEED * TICK_S / (math.hypot(self.dx, self.dy) or 1)
        self.x = min(max(self.x + self.dx * step, 14), WIDTH - 14)
        self.y = min(max(self.y + self.dy * step, 14), HEIGHT - 14)


class Gather:
    def __init__(self, seed: int, players: int) -> None:
        self.random, self.time_s = random.Random(seed), 0.0
        left = WIDTH / 2 - 25 * (players - 1)
        self.balls = [Ball(left + 50 * index, HEIGHT / 2) for index in range(players)]  # by seat
        self.ring = self.fair_place()
        self.orbits = [(x, y, self.random.uniform(0, 7)) for x in (190, 610) for y in (160, 440)]

    def fair_place(self) -> Place:
        """Some way off, and about as far from one ball as from another."""
        middle = fmean(ball.x for ball in self.balls), fmean(ball.y for ball in self.balls)
        places: list[Place] = []
        while len(places) < 20:
            place = self.random.uniform(60, WIDTH - 60), self.random.uniform(60, HEIGHT - 60)
            if 200 < math.dist(place, middle) < 350:
                places.append(place)

        def head_start(place: Place) -> float:
            distances = [ball.distance(place) for ball in self.balls]
            return max(distances) - min(distances)

        return min(places, key=head_start)

    def mines(self) -> list[Place]:
        turned = [(x, y, angle + self.time_s) for x, y, angle in self.orbits]
        return [(x + 90 * math.cos(angle), y + 90 * math.sin(angle)) for x, y, angle in turned]

    def tick(self) -> None:
        if not all(ball.is_playing for ball in self.balls):  # Whoever loads first gains nothing.
            return
        self.time_s += TICK_S
        for ball in self.balls:
            ball.move()
            is_hit = any(ball.distance(mine) < REACH for mine in self.mines())
            if is_hit and self.time_s >= ball.safe_until_s:
                ball.hits, ball.safe_until_s = ball.hits + 1, self.time_s + 1
        # All who reach the ring in one tick get it, so the order of the seats decides nothing.
        takers = [ball for ball in self.balls if ball.distance(self.ring) < REACH]
        for ball in takers:
            ball.rings += 1
        if takers:
            self.ring = self.fair_place()

    def result(self, ball: Ball) -> dict[str, float]:
        """`score` is the session's score, and each other name becomes a column."""
        result: dict[str, float] = {
            "score": ball.score,
            "rings": ball.rings,
            "mines_hit": ball.hits,
        }
        if len(self.balls) > 1:  # Those who draw share the win.
            scores = [each.score for each in self.balls]
            result["won"] = 1 / scores.count(ball.score) if ball.score == max(scores) else 0
        return result

    def state(self, seat: int) -> dict[str, object]:
        """What one seat's page is told. Nothing in it gives away anyone's latency."""
        balls = [
            {"at": (each.x, each.y), "hurt": self.time_s < each.safe_until_s, "score": each.score}
            for each in self.balls
        ]
        return {
            "own": balls.pop(seat - 1),
            "others": balls,
            "ring": self.ring,
            "mines": self.mines(),
            "heard": self.balls[seat - 1].heard,
        }


async def run(game: Gather, pages: dict[int, ServerConnection], results: Path | None) -> None:
    clock, saved = asyncio.get_running_loop().time, None
    due = clock()
    while True:
        game.tick()
        # The server is ended at the time limit, so the file is whole and current at all times.
        current = {"seats": [game.result(ball) for ball in game.balls]}
        if results and saved != current:
            saved, draft = current, results.with_suffix(".draft")
            draft.write_text(json.dumps(saved), "utf-8")
            draft.replace(results)
        for seat, page in pages.items():
            # This does not wait, so a page that stops reading holds up no other.
            broadcast([page], json.dumps(game.state(seat)))
        due += TICK_S
        await asyncio.sleep(due - clock())


async def main(seed: int, players: int, results: Path | None) -> None:
    game, anyone_came = Gather(seed, players), asyncio.Event()
    pages: dict[int, ServerConnection] = {}

    async def play(page: ServerConnection) -> None:
        assert page.request
        # The study sets this header, from 1, so a player cannot take another's seat.
        seat = int(page.request.headers.get("Drizzle-Seat", "1"))
        ball, pages[seat] = game.balls[seat - 1], page
        anyone_came.set()
        with contextlib.suppress(ConnectionClosed):
            async for message in page:
                said = json.loads(message)
                ball.is_playing, ball.heard = said["playing"], said["number"]
                ball.dx, ball.dy = said["dx"], said["dy"]

    # On loopback, nobody can reach it but through the study, which adds the latency.
    async with serve(play, "127.0.0.1", int(os.environ["PORT"]), compression=None):
        await anyone_came.wait()
        await run(game, pages, results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--players", type=int, default=1)
    parser.add_argument("--results", type=Path)
    asyncio.run(main(**vars(parser.parse_args())))
