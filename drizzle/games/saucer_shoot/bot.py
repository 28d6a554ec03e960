"""A simulated player. It sees only frames, reacts late, judges lanes roughly, and learns its lag."""

import re
from collections import deque
from typing import NamedTuple

from drizzle.engine.cells import COLUMNS, Grid, color_number
from drizzle.engine.inputs import Event, KeyEvent
from drizzle.engine.player import Player
from drizzle.engine.world import FRAME_RATE
from drizzle.games.saucer_shoot.convoys import SPACING_TICKS, convoy_size
from drizzle.games.saucer_shoot.lag import LagLearner
from drizzle.games.saucer_shoot.objects import BOTTOM_LANE, SAUCER_SPEED, TICKS_A_ROW, TOP_LANE

_GREEN, _CYAN, _MAGENTA = map(color_number, ("green", "cyan", "magenta"))
_RIM, _HULL = "▀█".encode("cp437")
_EDGE = re.compile(re.escape(bytes((_RIM, _GREEN, _HULL, _GREEN))))  # a saucer's leading one
_DOME = re.compile(re.escape(bytes((_MAGENTA,))))
_REACH_X = 18  # A saucer that is nearer than this has got away.
_CLEARANCE_ROWS = 3  # from the lane that a raider dives at
_DIVE_TICKS = 26  # from when a raider shows until it has passed
_CONVOY_SPEED = 0.8 * SAUCER_SPEED  # Slower saucers, such as the thesis's, come one by one.
_MIDDLE_LANE = 12


class _View(NamedTuple):
    frame: int
    lane: int  # the ship's
    saucers: list[tuple[int, int]]  # the lane and the left edge of each that flies level
    raider_x: int | None  # of the newest


class SaucerBot(Player):
    """It keeps firing, heads for the lane with most saucers that it can still reach, and dodges raiders.

    It is never told the latency. Once it has seen how late its moves are, it leads: it goes for the
    tail of a convoy whose head it cannot reach. Where it could reach none of it, it holds back.
    """

    def __init__(self, seed: int, skill: float = 0.5) -> None:
        """`skill` runs from 0 to 1. At 0.5 it reacts in 250 ms, and errs by 0.6 rows (SD)."""
        super().__init__(seed, skill)
        self._reaction = round((300 - 100 * skill) * FRAME_RATE / 1000)
        self._aim_noise = 0.9 - 0.6 * skill
        self._learner = LagLearner()
        self._unseen: deque[Grid] = deque()  # the frames that it has not reacted to yet
        self._view: _View | None = None
        self._frame = -1
        self._speed = SAUCER_SPEED
        # By lane, the frames in which a convoy's first and latest saucers came in.
        self._first_seen: dict[int, tuple[int, int]] = {}
        self._lanes: list[int] = []  # for each frame, where its keys so far will put the ship
        self._lane = _MIDDLE_LANE
        # The lane of its prey, where it judges that to be, and where it is safe to go meanwhile.
        self._target = self._wanted = self._goal = _MIDDLE_LANE
        # Lanes, each with the frame until which to avoid it.
        self._dangers: list[tuple[int, int]] = []
        self._moved_at, self._thinks_at = -FRAME_RATE, 0
        self._held: set[str] = set()

    def see(self, grid: Grid) -> list[Event]:
        self._frame += 1
        self._unseen.append(grid)
        if len(self._unseen) > self._reaction:
            self._notice(_look(self._unseen.popleft(), self._frame - self._reaction))
        self._lanes.append(self._lane)
        keys = self._keys()
        changed, self._held = sorted(keys ^ self._held), keys
        return [KeyEvent(key, key in keys) for key in changed]

    @property
    def _is_settled(self) -> bool:
        """Whether what it sees shows all its moves."""
        waited = self._frame - self._moved_at > self._learner.wait + self._reaction + TICKS_A_ROW
        return waited and not self._learner.is_watching

    def _notice(self, view: _View | None) -> None:
        last, self._view = self._view, view
        if view is None:
            return
        self._learner.saw(view.frame, view.lane)
        if self._is_settled:
            self._lane = view.lane
        if last:
            steps = [
                a - b for n, a in last.saucers for m, b in view.saucers if n == m and 0 < a - b < 5
            ]
            self._speed += 0.1 * (min(steps) - self._speed) if steps else 0
        for lane, x in view.saucers:
            if x > COLUMNS - 12:
                first, latest = self._first_seen.get(lane, (view.frame, view.frame))
                is_new = view.frame - latest > 2 * SPACING_TICKS
                self._first_seen[lane] = view.frame if is_new else first, view.frame
        if view.raider_x is not None and not (last and (last.raider_x or 0) >= view.raider_x):
            # A raider dives at where the ship was when it came. Keys act late, so the danger is over
            # for them that much sooner.
            lag = self._learner.lag
            aim = self._lanes[max(view.frame - lag - 1, 0)]
            self._dangers.append((aim, view.frame + _DIVE_TICKS - lag))
        if self._frame >= self._thinks_at:
            self._thinks_at = self._frame + self.random.randint(1, 4)
            self._think(view)

    def _think(self, view: _View) -> None:
        target = self._best_lane(view)
        if target != self._target or (self._is_settled and abs(self._lane - target) > 1):
            self._target = target
            self._wanted = round(target + self.random.gauss(0, self._aim_noise))
        self._dangers = [each for each in self._dangers if self._frame < each[1]]
        self._goal = min(range(TOP_LANE, BOTTOM_LANE + 1), key=self._cost)

    def _cost(self, lane: int) -> tuple[int, int]:
        """Lanes rank first by how far the ship would be in a raider's way, there or on the way."""
        risk = 0
        for aim, _ in self._dangers:
            risk += 3 * max(_CLEARANCE_ROWS - abs(lane - aim), 0)
            risk += 2 * ((lane - aim) * (self._lane - aim) < 0)
        return risk, abs(lane - self._wanted)

    def _best_lane(self, view: _View) -> int:
        late = self._reaction + self._learner.lag
        worth: dict[int, float] = {}
        for lane in {lane for lane, _ in view.saucers}:
            travel = max(abs(lane - self._lane) - 1, 0) * TICKS_A_ROW
            ticks = [(x - _REACH_X) / self._speed for n, x in view.saucers if n == lane]
            ticks += self._still_to_come(lane, view.frame)
            worth[lane] = sum(left > late + travel for left in ticks) / (1 + travel / 30)
        best = max(sorted(worth), key=lambda lane: worth[lane], default=None)
        if best is None or (self._target in worth and worth[best] <= worth[self._target]):
            return self._target
        return best if worth[best] else _MIDDLE_LANE  # That is nearest to wherever the next comes.

    def _still_to_come(self, lane: int, frame: int) -> list[float]:
        """If a convoy is still coming in, the ticks that each of its unseen saucers will be in reach for."""
        first, latest = self._first_seen.get(lane, (0, -FRAME_RATE))
        if frame - latest > SPACING_TICKS or self._speed < _CONVOY_SPEED:
            return []
        comes = (first + n * SPACING_TICKS - frame for n in range(convoy_size(frame / FRAME_RATE)))
        return [wait + (COLUMNS - _REACH_X) / self._speed for wait in comes if wait > 0]

    def _keys(self) -> set[str]:
        if self._view is None:
            return set()
        if self._frame - self._moved_at < TICKS_A_ROW:
            return self._held
        if not (rows := self._goal - self._lane):
            return {"space"}
        if self._is_settled:
            self._learner.pressed(self._frame, self._lane, abs(rows))
        self._moved_at, self._lane = self._frame, self._lane + (1 if rows > 0 else -1)
        return {"space", "down" if rows > 0 else "up"}


def _look(grid: Grid, frame: int) -> _View | None:
    """What a frame shows, or None if it has no ship. Searching its bytes is quicker than NumPy."""
    cells = grid.astype("<u2", copy=False).tobytes()
    colors = cells[1::2]
    if (ship := colors.rfind(_CYAN)) < 0:
        return None
    domes = [found.start() % COLUMNS for found in _DOME.finditer(colors)]
    edges = (divmod(f.start() // 2, COLUMNS) for f in _EDGE.finditer(cells) if f.start() % 2 == 0)
    saucers = [
        (lane, x)
        for lane, x in edges
        if _REACH_X < x < COLUMNS - 2 and colors[(lane - 1) * COLUMNS + x + 2] != _MAGENTA
    ]
    return _View(frame, ship // COLUMNS, saucers, max(domes, default=None))
