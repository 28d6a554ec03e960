"""The flags that a Drizzle game gets for some measurements."""

from drizzle.match import Ending, Result
from drizzle.network import Delay
from study_app.design.kinds.streamed import DrizzleGame
from study_app.design.treatment import Client, Treatment
from study_app.workflow.playing.flags import attempt_flags


def flags_of(measured, delay=None, seconds=30, **client):
    game = DrizzleGame(name="saucer-shoot", session_seconds=seconds)
    result = Result(
        status=Ending.COMPLETED, reason="", started=True, duration_s=seconds, measurements=measured
    )
    return attempt_flags(result, Treatment(game=game, client=Client(**client)), delay or Delay(), 0)
