"""Read a photographed or scanned page. A TIFF file may hold many."""

import io

from PIL import Image, ImageOps, ImageSequence

from leitong.reading.formats.scan import Scan, Sheet
from leitong.runtime.errors import UnreadableError

KINDS = ("JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP")
MAX_PIXELS = 120_000_000
MAX_FRAMES = 2000
PAINTED_WIDTH = 1600  # The shorter side is reduced to between this and twice as much.

Image.MAX_IMAGE_PIXELS = None  # `MAX_PIXELS` takes its place, with a clearer message.


def read(data: bytes) -> Scan:
    sheets = []
    with _opened(data) as image:
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            if frame.width * frame.height > MAX_PIXELS:
                raise UnreadableError("unread.huge_image", limit=MAX_PIXELS // 1_000_000)
            sheets.append(Sheet(is_picture=True, ocr="always"))
            if len(sheets) > MAX_FRAMES:
                raise UnreadableError("ocr.too_many_pages", limit=MAX_FRAMES)
    return Scan(data, f"{__name__}:paint", sheets)


def paint(data: bytes, sheet: Sheet, number: int) -> Image.Image:
    with _opened(data) as file:
        file.seek(number - 1)
        file.draft("RGB", (PAINTED_WIDTH, PAINTED_WIDTH))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I;16"):  # Pillow would clip these levels, and not scale them.
        image = image.convert("I").point(lambda level: level / 256)
    image = image.convert("RGBA").reduce(max(min(image.size) // PAINTED_WIDTH, 1))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)


def _opened(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=KINDS)
    except OSError as error:
        raise UnreadableError("unread.damaged_image") from error
