"""A message's images, described without decoding their pixels."""

import io
import warnings
import zlib
from collections.abc import Iterable, Iterator

from mailsift.mail.headers import decode_base64
from mailsift.mail.message import Image
from mailsift.mail.mime import Part

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")

# A camera's metadata comes before the size, and can fill 64 kB.
_HEADER_CHARACTERS = 100_000


def encoded_images(parts: Iterable[Part]) -> Iterator[bytes]:
    """In base64, as mailers send them."""
    images = (bytes(part.content) for part in parts if part.kind.startswith("image/"))
    # A client leaves the part empty if it has not fetched the image.
    return (data for data in images if data and not data.isspace())


def describe(encoded: bytes) -> Image:
    import PIL.Image  # late: most mail has no image

    size = (len(encoded) - encoded.count(b"\n")) * 3 // 4
    start = decode_base64(encoded[:_HEADER_CHARACTERS])
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            PIL.Image.open(io.BytesIO(start), formats=FORMATS) as image,
        ):
            traits = [
                str(image.format),
                image.mode,
                *(k for k in ("exif", "progressive") if k in image.info),
            ]
            # Each program that writes JPEG has its own tables.
            if tables := getattr(image, "quantization", None):
                traits.append(f"tables{zlib.crc32(repr(tables).encode()) % 10_000}")
            return Image(image.width, image.height, size, " ".join(traits))
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        return Image(0, 0, size, "unreadable")
