"""Small pictures, sounds and videos, and a study that shows them."""

import io
import wave

import av
from PIL import Image

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40"><rect width="80" height="40"/>'
    "<script>document.documentElement.id = 'ran'</script></svg>"
)
QUESTIONS = r"""
[questions]
standard = []

[[questions.before]]
name = "shape"
text = 'Which is *like* <this>? ![a red & "wide" one](pictures\big one.png)'
type = "choice"
choices = ["![A bar](bar.svg)", "None"]
expect = "a bar"
"""


def picture(colour="red", size=(8, 8)):
    Image.new("RGB", size, colour).save(data := io.BytesIO(), "png")
    return data.getvalue()


def sound():
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(range(64, 192)) * 125)
    return data.getvalue()


def video():
    with av.open(data := io.BytesIO(), "w", "webm") as file:
        stream = file.add_stream("libvpx", 5, width=640, height=360)
        for shade in range(10):
            frame = av.VideoFrame.from_image(Image.new("RGB", (640, 360), (0, 20 * shade, 160)))
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return data.getvalue()


def put(folder, files):
    for name, content in files.items():
        path = folder.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def put_for_questions(folder):
    put(folder, {"pictures/big one.png": picture(size=(1600, 400)), "bar.svg": SVG})
