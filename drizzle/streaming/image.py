"""`image`: each frame drawn on the server, as a JPEG."""

import io

import numpy as np
from PIL import Image

from drizzle.display.raster import HEIGHT, WIDTH, Pixels, Raster
from drizzle.engine.scene import Scene
from drizzle.errors import ProtocolError
from drizzle.streaming.mode import Mode

_QUALITY = 80


class _Encoder:
    def __init__(self) -> None:
        self._raster = Raster()

    def encode(self, scene: Scene) -> bytes:
        buffer = io.BytesIO()
        picture = Image.fromarray(self._raster.draw(scene.grid(), scene.glyphs))
        picture.save(buffer, "JPEG", quality=_QUALITY)
        return buffer.getvalue()


class _Decoder:
    def decode(self, payload: bytes) -> Pixels:
        try:
            with Image.open(io.BytesIO(payload), formats=["JPEG"]) as picture:
                if (picture.size, picture.mode) != ((WIDTH, HEIGHT), "RGB"):
                    raise ValueError(f"it is {picture.mode} at {picture.size}")
                return np.asarray(picture)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise ProtocolError(f"A frame is not a JPEG of the screen: {error}.") from None


MODE = Mode(_Encoder, _Decoder, deflate=False, load=10)
