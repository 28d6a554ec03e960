"""Added latency: what is done to traffic, what does it, and how that is measured."""

from drizzle.network.backends.registry import BACKENDS, open_backend, require_able, resolve_backend
from drizzle.network.gateway.messages import PathState
from drizzle.network.gateway.process import GatewayProcess
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.trace import DeliveryTrace, RoundTripTrace
from drizzle.network.measuring.planned import Counted
from drizzle.network.settings import NETWORK_IMPAIRMENTS, NetworkLevels
from drizzle.network.trace_file import read_trace
from drizzle.network.transport.sockets import (
    FEW_SOCKETS,
    LOOPBACK,
    address,
    allow_many_sockets,
    listen,
)
