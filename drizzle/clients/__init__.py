"""The thin clients: a browser canvas, a pygame window and a bot."""

from drizzle.clients.bot import play_live
from drizzle.clients.echo import own_round_trip_ms
from drizzle.clients.process import PingsShown, WindowProcess, check_window
