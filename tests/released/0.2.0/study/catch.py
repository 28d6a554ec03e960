from drizzle import Game, GameObject, Options, Sprite


class Star(GameObject):
    sprite = "star"

    def on_out(self):
        self.world.emit("dropped")
        self.destroy()


class Basket(GameObject):
    sprite = "basket"
    collides_with = (Star,)
    dropped: int = 0  # Declared fields are the state that rolls back.

    def on_step(self):
        step = self.world.is_down("right") - self.world.is_down("left")
        self.vx = 1.5 * step if 4 <= self.x + step <= 76 else 0

    def on_collision(self, star):
        self.world.score += 1
        star.destroy()

    def on_event(self, name, value):
        self.dropped += 1


class CatchOptions(Options, frozen=True):
    fall: float = 0.5  # rows a tick


class Catch(Game):
    title = "Catch"
    instructions = "Catch the stars. `←` and `→` move the basket."
    options = CatchOptions()
    metrics = {"dropped": "Stars that reached the ground."}
    sprites = {
        "star": Sprite(["*"], ["+"], color="yellow", slowdown=5),
        "basket": Sprite(["\\_____/"], color="cyan"),
    }

    def on_start(self, world):
        world.spawn(Basket, x=40, y=22.5)

    def on_step(self, world):
        if world.tick % 20 == 1:
            x = world.random("stars").uniform(5, 75)
            world.spawn(Star, x=x, y=0, vy=self.options.fall)

    def draw(self, world, canvas):
        canvas.text(1, 0, f"CAUGHT {world.score}")

    def measure(self, world):
        return {"dropped": world.all(Basket)[0].dropped}
