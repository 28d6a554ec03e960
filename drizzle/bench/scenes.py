"""The games that the benchmarks play, made of Cloud Saucer Shoot's own objects."""

import math
from typing import Literal

from drizzle import Canvas, Game, GameObject, Options, World
from drizzle.engine.cells import COLUMNS, ROWS
from drizzle.games.saucer_shoot.objects import (
    BOTTOM_LANE,
    SAUCER_SPEED,
    SAUCER_WIDTH,
    TOP_LANE,
    Bullet,
    Saucer,
    Ship,
    explode,
)
from drizzle.games.saucer_shoot.sounds import SOUNDS
from drizzle.games.saucer_shoot.sprites import SPRITES

OBJECTS_A_SCREEN = 20
OBJECTS_A_BULLET = 50


class SceneOptions(Options, frozen=True):
    objects: int = OBJECTS_A_SCREEN
    scene: Literal["screen", "world"] = "screen"


class _Bench(Game):
    sprites = SPRITES
    sounds = SOUNDS
    options: SceneOptions = SceneOptions()

    def draw(self, world: World, canvas: Canvas) -> None:
        canvas.text(1, 0, f"SCORE {world.score}")


class _LastingShip(Ship):
    def on_collision(self, other: GameObject) -> None:
        explode(other)


class HeldGame(_Bench):
    """The game with no stars and no death, and saucers sent in to hold the number of objects."""

    def on_start(self, world: World) -> None:
        world.spawn(_LastingShip, x=6, y=12)

    def on_step(self, world: World) -> None:
        random = world.random("saucers")
        missing = self.options.objects - len(world.all(GameObject))
        for _ in range(min(missing, math.ceil(self.options.objects / 20))):
            x = COLUMNS + SAUCER_WIDTH / 2 - random.uniform(0, SAUCER_SPEED)
            world.spawn(Saucer, x=x, y=random.integer(TOP_LANE, BOTTOM_LANE))


class _CrowdSaucer(Saucer):
    def on_out(self) -> None:
        self.x += self.world.width + SAUCER_WIDTH / 2


class _CrowdBullet(Bullet):
    def on_collision(self, other: GameObject) -> None:
        world, random = self.world, self.random("replacements")
        world.score += 1
        for item in (self, other):
            item.destroy()
            x, y = random.uniform(0, world.width), random.uniform(0, world.height)
            world.spawn(type(item), x=x, y=y)

    def on_out(self) -> None:
        self.x -= self.world.width + 1


class _Pilot(GameObject):
    sprite = "ship"

    def on_step(self) -> None:
        self.vy = 1 if self.world.is_down("down") else -1


class Crowd(_Bench):
    """Saucers and bullets at the game's speeds. A hit destroys both and spawns two more."""

    def __init__(self, **options: object) -> None:
        super().__init__(**options)
        screens = self.options.objects / OBJECTS_A_SCREEN if self.options.scene == "world" else 1
        side = math.sqrt(max(screens, 1))
        object.__setattr__(self, "world_size", (round(COLUMNS * side), round(ROWS * side)))

    def on_start(self, world: World) -> None:
        world.follow(world.spawn(_Pilot, x=world.width / 2, y=world.height / 2), slack=(9, 9))
        random = world.random("crowd")
        for number in range(self.options.objects - 1):
            kind = _CrowdSaucer if number % OBJECTS_A_BULLET else _CrowdBullet
            world.spawn(kind, x=random.uniform(0, world.width), y=random.uniform(0, world.height))
