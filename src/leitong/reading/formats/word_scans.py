"""Read a Word file, and find whether it is little but pictures of pages that were pasted in."""

from leitong.reading.formats import word
from leitong.reading.formats.office.package import NAMESPACES, Budget, Package, Part, R
from leitong.reading.formats.scan import Scan, Sheet
from leitong.text.document import Document

MIN_PAGE_HEIGHT = 14 * 360_000  # This is 14 cm. Screenshots are seldom so tall.
PAGES = f"//*[*[local-name() = 'extent'][@cy >= {MIN_PAGE_HEIGHT}]]//a:blip"


def read(data: bytes) -> Document | Scan:
    document = word.read(data)
    if {warning.id for warning in document.warnings} != {"warning.mostly_pictures"}:
        return document
    if not (sheets := [Sheet(is_picture=True, ocr="if prose") for _ in _pictures(data)]):
        return document
    sheets[0] = sheets[0]._replace(text=document.text)
    return Scan(data, f"{__name__}:paint", sheets, properties=document.properties)


def paint(data: bytes, sheet: Sheet, number: int) -> object:
    from leitong.reading.formats import image  # Pillow comes only with the extra.

    part = _pictures(data)[number - 1]
    return image.paint(image.read(part.package.read(part.name)).data, sheet, 1)


def _pictures(data: bytes) -> list[Part]:
    main = Package(data, Budget()).main(word.MAIN_PART)
    blips = main.xml.xpath(PAGES, namespaces=NAMESPACES)
    return [main.linked(blip.get(R + "embed")) for blip in blips]
