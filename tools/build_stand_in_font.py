"""Build the font that stands in for CJK fonts that a PDF does not embed: a square for everything.

pip install fonttools && python tools/build_stand_in_font.py
"""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

import leitong.reading

SIZE, DESCENT = 1000, 120


def main() -> None:
    pen = TTGlyphPen(None)
    pen.moveTo((0, -DESCENT))
    for corner in ((0, SIZE - DESCENT), (SIZE, SIZE - DESCENT), (SIZE, -DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    names = [".notdef", "square"]
    builder = FontBuilder(SIZE, isTTF=True)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    many_to_one = CmapSubtable.newSubtable(13)
    many_to_one.platformID, many_to_one.platEncID, many_to_one.language = 3, 10, 0
    many_to_one.cmap = dict.fromkeys(range(0x21, 0x40000), "square")
    builder.font["cmap"].tables = [many_to_one]
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (SIZE, 0)))
    builder.setupHorizontalHeader(ascent=SIZE - DESCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": "StandIn", "styleName": "Regular"})
    builder.setupPost()
    builder.save(Path(leitong.reading.__file__).with_name("formats") / "stand_in.ttf")


if __name__ == "__main__":
    main()
