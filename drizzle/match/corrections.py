"""Counts what a rollback changed on screen, to compare with how players rate consistency."""

from typing import NamedTuple

import numpy as np

from drizzle.compensation.timeline import Rollback
from drizzle.engine.scene import Scene
from drizzle.engine.sprite import Atlas


class Corrections(NamedTuple):
    jumped: int  # objects now in another cell
    vanished: int
    appeared: int  # objects that came back, or turned up part of the way along their path


def visible_corrections(rollback: Rollback, atlas: Atlas) -> Corrections:
    """Compare the frame that was streamed with the same tick as it should have been."""
    before, after = Scene(rollback.before, atlas).objects, Scene(rollback.after, atlas).objects
    kept, old, new = np.intersect1d(before.ids, after.ids, assume_unique=True, return_indices=True)
    moved = np.floor(before.corners[:, old]) != np.floor(after.corners[:, new])
    return Corrections(
        int(moved.any(axis=0).sum()), len(before.ids) - len(kept), len(after.ids) - len(kept)
    )
