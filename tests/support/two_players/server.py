"""A race of key presses. Run it as `python server.py {players} {results}`.

Nothing is sent until all have connected. Like many a real server, it exits when the first leaves.
"""

import asyncio
import contextlib
import json
import os
import pathlib
import sys

from websockets import ConnectionClosed
from websockets.asyncio.server import broadcast, serve


async def main(players, results):
    pages, scores, stopped, left = {}, [0] * players, set(), asyncio.Event()

    async def play(page):
        seat = int(page.request.headers["Drizzle-Seat"])
        pages[seat] = page
        if len(pages) == players:
            broadcast(pages.values(), json.dumps(scores))
        with contextlib.suppress(ConnectionClosed):
            async for message in page:
                if message == "stop":
                    stopped.add(seat)
                else:
                    scores[seat - 1] += 1
                    broadcast(pages.values(), json.dumps(scores))
        if not left.is_set():
            seats = [{"score": score, "told_seat": seat} for seat, score in enumerate(scores, 1)]
            written = {"playing_at_first_exit": players - len(stopped), "seats": seats}
            results.write_text(json.dumps(written), "utf-8")
            left.set()

    async with serve(play, "127.0.0.1", int(os.environ["PORT"]), close_timeout=0.1):
        await left.wait()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), pathlib.Path(sys.argv[2])))
