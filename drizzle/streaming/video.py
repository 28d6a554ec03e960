"""`video`: the frames drawn on the server, as H.264. Each frame goes out as it is made."""

from fractions import Fraction
from importlib.util import find_spec
from typing import Any

from drizzle.display.raster import HEIGHT, WIDTH, Pixels, Raster
from drizzle.engine.scene import Scene
from drizzle.engine.world import FRAME_RATE
from drizzle.errors import DrizzleError, ProtocolError
from drizzle.streaming.mode import Mode

_OPTIONS = {
    "preset": "veryfast",
    "tune": "zerolatency",
    "profile": "baseline",  # It cannot reorder frames, so no decoder holds one back.
    "crf": "28",
    # A saucer moves 43 pixels a frame, far beyond the default search. TCP loses nothing, so only
    # the first frame need be a key frame.
    "x264-params": "me=umh:merange=64:keyint=infinite:scenecut=0:colormatrix=smpte170m"
    ":colorprim=bt709:transfer=iec61966-2-1",
}


def _check() -> None:
    if find_spec("av") is None:
        raise DrizzleError(
            "Video streaming needs PyAV, which is not installed. In this environment, run "
            "`pip install av`, or choose another streaming mode."
        )


class _Encoder:
    def __init__(self) -> None:
        import av

        self._raster = Raster()
        self._count = 0
        self._codec: Any = av.CodecContext.create("libx264", "w")
        self._codec.width, self._codec.height, self._codec.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        self._codec.time_base, self._codec.framerate = Fraction(1, FRAME_RATE), Fraction(FRAME_RATE)
        self._codec.thread_count = 1
        self._codec.options = dict(_OPTIONS)
        self._codec.open()

    def encode(self, scene: Scene) -> bytes:
        import av

        frame = av.VideoFrame.from_numpy_buffer(
            self._raster.draw(scene.grid(), scene.glyphs), "rgb24"
        )
        frame.pts, self._count = self._count, self._count + 1
        return b"".join(map(bytes, self._codec.encode(frame)))


class _Decoder:
    def __init__(self) -> None:
        import av

        self._codec: Any = av.CodecContext.create("h264", "r")
        self._codec.thread_count = 1

    def decode(self, payload: bytes) -> Pixels:
        import av

        try:
            frames = self._codec.decode(av.Packet(payload)) if payload else []
        except av.FFmpegError as error:
            raise ProtocolError(f"A frame is not H.264: {error}.") from None
        if len(frames) != 1 or (frames[0].width, frames[0].height) != (WIDTH, HEIGHT):
            raise ProtocolError("A frame of video does not hold one picture of the screen.")
        pixels: Pixels = frames[0].to_ndarray(format="rgb24")
        return pixels


MODE = Mode(_Encoder, _Decoder, deflate=False, load=10, check=_check)
