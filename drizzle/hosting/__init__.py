"""What runs where: a real-time server, workers, a Ray cluster and other people's programs."""

from drizzle.hosting.capacity import local_places
from drizzle.hosting.cluster import open_launcher
from drizzle.hosting.external.messages import DelayedPorts, DelayPorts, GetTraffic
from drizzle.hosting.external.process import RunnerProcess
from drizzle.hosting.external.results import with_metrics
from drizzle.hosting.external.spec import (
    PLACEHOLDERS,
    ExternalSpec,
    has_placeholder,
    placeholders_in,
)
from drizzle.hosting.jobs import AnyJob, Job
from drizzle.hosting.launcher import Launcher
from drizzle.hosting.manual.process import ManualProcess, run_what_is_owed
from drizzle.hosting.manual.rig import GameClock, Rig
from drizzle.hosting.manual.spec import NOT_MEASURED, AwaitsWord, IsSet, ManualSpec
from drizzle.hosting.programs.spec import SERVER_PLACEHOLDERS, ProgramSpec, match_values
from drizzle.hosting.programs.trying import Tried, try_program
from drizzle.hosting.server.handle import Server
from drizzle.hosting.server.messages import (
    Connected,
    Decided,
    Ended,
    Lateness,
    Listening,
    NodeLost,
    ProgramEnded,
    Release,
    Starting,
)
from drizzle.hosting.server.spec import Hold, Pacing, ServerSpec, chained_hold, pacing
from drizzle.warden.copies import abandoned_copies
from drizzle.warden.marks import stop_all
