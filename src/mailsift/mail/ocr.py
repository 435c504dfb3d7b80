"""The text in a message's images, read in a process that can be stopped."""

import io
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

from mailsift.mail.images import FORMATS
from mailsift.mail.message import Image, Message
from mailsift.workers import Worker, WorkerError

# Smaller images are logos and icons. Larger ones are photographs, or bombs.
_FEWEST_PIXELS, _MOST_PIXELS = 10_000, 16_000_000
_MOST_TEXT = 1000
_MOST_IMAGES = 2
_LONGEST_SIDE = 1000
_SECONDS, _IDLE_SECONDS = 20, 60


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def readable_images(message: Message) -> list[int]:
    """The positions of the images worth reading: none, unless they are most of the message."""
    if len(message.text) > _MOST_TEXT:
        return []
    fitting = [n for n, image in enumerate(message.images) if _is_readable(image)]
    return sorted(fitting, key=lambda n: -message.images[n].size)[:_MOST_IMAGES]


def _is_readable(image: Image) -> bool:
    return _FEWEST_PIXELS <= image.width * image.height <= _MOST_PIXELS


class ImageReader:
    """Its process starts on first use."""

    def __init__(self) -> None:
        self._worker: Worker | None = None

    def read(self, image: bytes) -> str | None:
        """None if that failed, or took too long."""
        if self._worker is None or not self._worker.is_alive:
            self.close()
            self._worker = Worker(_IDLE_SECONDS)
        try:
            return self._worker.start(partial(_text_in, image)).result(_SECONDS)
        except (WorkerError, TimeoutError):
            self.close()
            return None

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()
            self._worker = None


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.use_cls": False, "Det.limit_type": "max"})


def _text_in(data: bytes) -> str:
    import PIL.Image

    try:
        image = PIL.Image.open(io.BytesIO(data), formats=FORMATS)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        return "\n".join(getattr(_engine()(image.convert("RGB")), "txts", None) or ())
    except (OSError, ValueError, SyntaxError):  # a damaged image shows nothing
        return ""
