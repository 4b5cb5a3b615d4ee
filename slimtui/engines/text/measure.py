"""Text as the plugins see it: they run on Node, which has its own lengths and its own spaces."""

import re
from collections.abc import Iterator
from math import ceil

UNITS_PER_TOKEN = 3.6
_SLAB_CHARS = 1 << 17

_LINE_SEPARATORS = "\u2028\u2029"
_UNICODE_SPACE = "\xa0\u1680\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
SPACE = " \t\n\r\v\f" + _UNICODE_SPACE + _LINE_SEPARATORS

# Wide units are counted by their high byte, less the narrow ones that share such a byte.
_WIDE_PAGES = bytes([*range(0x2E, 0xA5), *range(0xAC, 0xD8), 0xF9, 0xFA, 0xFE, 0xFF])
_NARROW_PAGES = bytes(page for page in range(256) if page not in _WIDE_PAGES)
_NARROW_IN_WIDE_PAGE = (
    "[\u2e00-\u2e7f\u4dc0-\u4dff\ua4d0-\ua4ff\ud7a4-\ud7ff\ufe00-\ufe2f\ufe50-\ufeff\ufff0-\uffff]"
)


def units(text: str) -> int:
    """The length in UTF-16 code units."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "surrogatepass")) // 2 - 1


def weigh(text: str) -> tuple[int, int]:
    """How many code units are wide, and how many are not."""
    if text.isascii():
        return 0, len(text)
    pages = text.encode("utf-16-le", "surrogatepass")[1::2]
    wide = len(pages.translate(None, _NARROW_PAGES))
    if wide:
        wide -= len(re.findall(_NARROW_IN_WIDE_PAGE, text))
    return wide, len(pages) - wide


def tokens_for(wide: int, other: int) -> int:
    return ceil(wide + other / UNITS_PER_TOKEN)


def tokens(text: str) -> int:
    """The plugin's estimate: a token for each CJK unit, and one for every 3.6 others."""
    return tokens_for(*weigh(text))


def ascii_spaces(text: str) -> str:
    """`text` at the same length, in a form where an ASCII `\\s` matches what Node's does.

    Line separators become CR, which Node's `.` and `^` treat alike; other spaces become VT.
    """
    if text.isascii():
        return text
    for spaces, stand_in in ((_UNICODE_SPACE, "\v"), (_LINE_SEPARATORS, "\r")):
        for space in spaces:
            if space in text:
                text = text.replace(space, stand_in)
    return text


def ascii_view(text: str) -> bytes:
    """One byte for each character, for rules that know only ASCII: the others become `?`."""
    return ascii_spaces(text).encode("ascii", "replace")


def slabs(text: str) -> Iterator[str]:
    """`text` in runs of whole lines, to be joined by LF.

    A pass over one slab stays in the CPU's cache and soon lets other threads run.
    """
    start = 0
    while (end := text.find("\n", start + _SLAB_CHARS)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]
