"""Text in plots: how wide it is, and a font for characters that the user's own lacks."""

import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from steelyard.results.result import Language
from steelyard.wording.words import say

# Fonts with Chinese characters, as Linux, Windows and macOS name them. Simplified Chinese comes first.
_FAMILIES = (
    "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN", "Microsoft YaHei",
    "PingFang SC", "Hiragino Sans GB", "Heiti SC", "SimHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei",
    "Noto Sans CJK JP", "Noto Sans CJK TC", "Microsoft JhengHei", "PingFang HK", "Heiti TC", "STHeiti",
    "Arial Unicode MS", "Droid Sans Fallback", "SimSun", "Songti SC", "Malgun Gothic",
)  # fmt: skip
# Matplotlib's font of boxes. Named as a fallback, it draws them without a warning for each character.
_BOXES = "Last Resort High-Efficiency"


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


@cache
def _ems(character: str) -> float:
    if _is_wide(character) or character in "mwMW%@…→":
        return 1.0
    return 0.32 if character in " .,:;'|!iljtf()[]" else 0.7 if character.isupper() else 0.6


def ems(text: str) -> float:
    """Estimate the width of a text in a sans-serif font, as a multiple of the font size."""
    return max(sum(map(_ems, line)) for line in text.split("\n"))


def lend_fonts(texts: Sequence[Text], lang: Language) -> None:
    """Give each text whose font lacks its Chinese characters one that has them, or say what to install."""
    lacking = {text: missing for text in texts if (missing := _missing(text))}
    if not lacking:
        return
    wanted, families = set().union(*lacking.values()), []
    for family, file in _fonts():
        with suppress(OSError, RuntimeError):  # FreeType cannot open every font.
            if (left := _absent(wanted, file)) != wanted:
                families.append(family or _register(file))
                wanted = left
        if not wanted:
            break
    else:
        warnings.warn(say("plots.no_font", lang), stacklevel=5)
        families.append(_BOXES)
    # The text's own font stays first, since a Chinese font may lack Latin letters and digits.
    for text in lacking:
        text.set_fontfamily([*text.get_fontfamily(), *families])


def _fonts() -> Iterator[tuple[str | None, str]]:
    """Yield each family that is known to have Chinese, with its file, and then every other font's file.

    The files include those installed since Matplotlib made its list of fonts, which it never renews.
    """
    listed = {font.name for font in font_manager.fontManager.ttflist}
    yield from ((name, _file_of(name, FontProperties())) for name in _FAMILIES if name in listed)
    files = (file for file in font_manager.findSystemFonts() if "LastResort" not in Path(file).name)
    yield from ((None, file) for file in sorted(files, key=lambda file: ("Regular" not in file, file)))


def _register(file: str) -> str:
    """Add a font to Matplotlib's list, since a fallback can only be given by name, and return its family."""
    if all(font.fname != file for font in font_manager.fontManager.ttflist):
        font_manager.fontManager.addfont(file)
    return font_manager.get_font(file).family_name


def _missing(text: Text) -> set[str]:
    missing = set(filter(_is_chinese, text.get_text()))
    for family in text.get_fontfamily() if missing else ():
        with suppress(ValueError):  # A style may name fonts that this system lacks.
            missing = _absent(missing, _file_of(family, text.get_fontproperties()))
    return missing


def _is_chinese(character: str) -> bool:
    # Emoji are wide too, and no reason to turn down a font.
    return _is_wide(character) and unicodedata.category(character) != "So"


def _file_of(family: str, like: FontProperties) -> str:
    wanted = like.copy()
    wanted.set_family(family)
    return font_manager.findfont(wanted, fallback_to_default=False)


def _absent(characters: set[str], file: str) -> set[str]:
    font = font_manager.get_font(file)
    return {character for character in characters if not font.get_char_index(ord(character))}
