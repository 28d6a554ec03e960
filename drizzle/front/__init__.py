"""The front: the origin that web games have to themselves, on the gateway's port."""

from drizzle.front.cookies import pairs
from drizzle.front.messages import EndSeat, OpenSeat, SeatEnded
from drizzle.front.policy import source
from drizzle.front.process import FrontProcess
from drizzle.front.tickets import Admission, Tickets
