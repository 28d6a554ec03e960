"""`sprites`: commands for whole objects, which the client moves and animates by itself.

Both ends keep the same list of objects in drawing order. The server runs the client's prediction,
in whole numbers, and sends an object only when that would put it in the wrong cell.

A payload is little-endian int32s, then bytes:

    ticks passed, removed count, set count, text count (-1: unchanged), sprite count
    the indices removed from the old list
    for each object set: its index in the new list, 1 if it is new, then its `_FIELDS`
    for each text: x, y, colour, length
    for each sprite (first frame only): frames, height, width, slowdown
    the sprites' cells (uint16), then the texts' characters
"""

import math

import numpy as np
from numpy.typing import NDArray

from drizzle.engine.cells import COLUMNS, ROWS, Grid
from drizzle.engine.scene import Scene, Text, paint
from drizzle.engine.sprite import Atlas
from drizzle.errors import ProtocolError
from drizzle.streaming.mode import Mode

Ints = NDArray[np.int64]

_SPRITE, _AGE, _X, _Y, _VX, _VY = range(_FIELDS := 6)
_FRACTION_BITS = 8  # Positions and velocities are in 256ths of a cell.
_FASTEST = 2**20


def _predict(objects: Ints, ticks: int) -> None:
    objects[:, _AGE] += ticks
    objects[:, _X : _Y + 1] += objects[:, _VX : _VY + 1] * ticks


def _looks(objects: Ints) -> Ints:
    return objects[:, : _Y + 1] >> np.array([0, 0, _FRACTION_BITS, _FRACTION_BITS], np.int64)


class _Encoder:
    def __init__(self) -> None:
        self._objects: Ints = np.empty((0, _FIELDS), np.int64)
        self._ids = self._altitudes = np.empty(0)
        self._tick: int | None = None
        self._texts: list[Text] = []

    def encode(self, scene: Scene) -> bytes:
        scale = 1 << _FRACTION_BITS
        velocities = (scene.objects.velocities * scale).round().clip(-_FASTEST, _FASTEST)
        ages = scene.tick - scene.objects.animated_from
        actual = np.vstack(
            (scene.objects.sprites, ages, np.floor(scene.objects.corners * scale), velocities)
        )
        objects = actual.T.astype(np.int64)
        ticks = 0 if self._tick is None else scene.tick - self._tick
        _predict(self._objects, ticks)

        # Objects that keep their altitude keep their order, so an index into the list names one.
        # An object whose altitude changed is removed, and sent again as new.
        _, old, new = np.intersect1d(
            self._ids, scene.objects.ids, assume_unique=True, return_indices=True
        )
        level = self._altitudes[old] == scene.objects.altitudes[new]
        old, new = old[level], new[level]
        removed = np.delete(np.arange(len(self._ids)), old)
        is_new = np.ones(len(objects), np.int64)
        is_new[new] = 0
        right = (_looks(self._objects[old]) == _looks(objects[new])).all(axis=1)
        objects[new[right]] = self._objects[old[right]]
        sent = np.delete(np.arange(len(objects)), new[right])

        texts = scene.texts if scene.texts != self._texts else None
        sheets = scene.atlas.sheets if self._tick is None else []
        numbers = [
            [ticks, len(removed), len(sent), -1 if texts is None else len(texts), len(sheets)],
            removed,
            np.column_stack((sent, is_new[sent], objects[sent])),
            [(text.x, text.y, text.color, len(text.characters)) for text in texts or ()],
            [(*cells.shape, slowdown) for cells, slowdown in sheets],
        ]
        self._objects, self._ids, self._altitudes = (
            objects,
            scene.objects.ids,
            scene.objects.altitudes,
        )
        self._tick, self._texts = scene.tick, scene.texts
        return b"".join(
            [np.asarray(part, "<i4").tobytes() for part in numbers]
            + [cells.astype("<u2").tobytes() for cells, _ in sheets]
            + [text.characters for text in texts or ()]
        )


class _Reader:
    def __init__(self, payload: bytes) -> None:
        self._payload, self._offset = payload, 0

    def take(self, dtype: str, *shape: int) -> Ints:
        if min(shape) < 0:
            raise ValueError("a negative count")
        values = np.frombuffer(self._payload, dtype, math.prod(shape), self._offset)
        self._offset += values.nbytes
        return values.reshape(shape).astype(np.int64)


class _Decoder:
    def __init__(self) -> None:
        self._objects: Ints = np.empty((0, _FIELDS), np.int64)
        self._atlas = Atlas([])
        self._texts: list[Text] = []

    def decode(self, payload: bytes) -> Grid:
        try:
            self._apply(_Reader(payload))
            sprites, ages, left, top = _looks(self._objects).T
            return paint(self._atlas, sprites, ages, left, top, self._texts)
        except (ValueError, IndexError, OverflowError) as error:
            raise ProtocolError(f"A frame of sprite commands is malformed: {error}.") from None

    def _apply(self, reader: _Reader) -> None:
        ticks, removed, changed, text_count, sprite_count = reader.take("<i4", 5).tolist()
        kept = np.delete(self._objects, reader.take("<i4", removed), axis=0)
        _predict(kept, ticks)
        sent = reader.take("<i4", changed, 2 + _FIELDS)
        fresh = sent[sent[:, 1] == 1, 0]
        self._objects = np.insert(kept, fresh - np.arange(len(fresh)), 0, axis=0)
        self._objects[sent[:, 0]] = sent[:, 2:]
        places = reader.take("<i4", max(text_count, 0), 4).tolist()
        if shapes := reader.take("<i4", sprite_count, 4).tolist():
            if min(min(shape[:3]) for shape in shapes) < 1:
                raise ValueError("an empty sprite")
            self._atlas = Atlas(
                [(reader.take("<u2", *shape).astype(np.uint16), slow) for *shape, slow in shapes]
            )
        if text_count >= 0:
            if not all(0 <= x <= COLUMNS - size and 0 <= y < ROWS for x, y, _, size in places):
                raise ValueError("a text off the screen")
            self._texts = [
                Text(x, y, color, bytes(reader.take("u1", size).tolist()))
                for x, y, color, size in places
            ]


MODE = Mode(_Encoder, _Decoder, deflate=True)
