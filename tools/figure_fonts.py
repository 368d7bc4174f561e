"""Cut the figures' font out of Liberation Sans 2.1.5, which has the metrics of Arial.

Usage: python tools/figure_fonts.py FOLDER_WITH_LIBERATION_SANS (needs fonttools).
The licence reserves the original's name, so the subset gets its own.
"""

import sys
from pathlib import Path

from fontTools import subset, ttLib  # type: ignore[import-untyped, import-not-found, unused-ignore]

FAMILY = "Oncograph Sans"
OUT = Path(__file__).parent.parent / "crates/oncograph-report/fonts"
# Latin, Greek, Cyrillic, punctuation, super- and subscripts, arrows and mathematical signs.
RANGES = "20-7E,A0-17F,370-3FF,400-45F,2010-2044,2070-209F,2190-2195,2200-22FF"


def cut(source: Path) -> None:
    font = ttLib.TTFont(source / "LiberationSans-Regular.ttf", recalcTimestamp=False)
    # Without kerning, a text is exactly as wide as the sum of its letters.
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], notdef_outline=True))
    cutter.populate(unicodes=subset.parse_unicodes(RANGES))
    cutter.subset(font)
    full = f"{FAMILY} Regular"
    names = {1: FAMILY, 3: full, 4: full, 6: "OncographSans-Regular"}
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.toUnicode())
    font.save(OUT / "OncographSans-Regular.ttf")


if __name__ == "__main__":
    cut(Path(sys.argv[1]))
