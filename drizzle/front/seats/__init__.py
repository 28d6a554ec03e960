"""A seat's traffic to its game's server: the delay that it meets, and the measuring of that delay."""

from drizzle.front.seats.seats import Seats

__all__ = ["Seats"]
