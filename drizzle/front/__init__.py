"""The front: the origin that web games have to themselves, on the gateway's port."""

from drizzle.front.messages import EndSeat, OpenSeat, SeatEnded
