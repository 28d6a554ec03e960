"""A web game played on this machine, with no study round it: by a person, or to check it."""

from drizzle.tryout.checking import Checked, check_play
from drizzle.tryout.headless import find_browser
from drizzle.tryout.serving import GameServer
from drizzle.tryout.stage import WebGame
