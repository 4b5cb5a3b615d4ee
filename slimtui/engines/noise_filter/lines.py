"""The suite's three classes of line, and the colour codes that it drops before judging them."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import compress, count

from slimtui.engines.text.measure import ascii_spaces, ascii_view, slabs
from slimtui.engines.text.words import Words
lazy from slimtui.engines.noise_filter.javascript import matching_lines


class LineClass(IntEnum):
    """The value is the line's heat."""

    NOISE = 1
    UNDECIDED = 4
    KEEP = 8


_KEEP_WORDS = b"fail failed failure error warn warning exception assertionerror expected received"
_KEEP_ANYWHERE = (r":\d++:\d++\b", r"✗(?<=\w✗)\w")
_KEEP_AT_START = (
    r"(?:Test Suites|Test Files|Tests|Caused by):|\d++ (?:passed|failed|skipped|todo)"
    r"|ok\s++\S++\s++[\d.]++s\s*+$|at\s++\S[^\s(]*+\s*+\("
)
_NOISE_AT_START = (
    r"[✓✔]\s|[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]|--- PASS:|=== RUN\s|(?:[.-]++|[▹▸]++|[━─]++)$|(?i:pass(?:ed)?\s"
    r"|test\s(?:\s*+(?<=\s[^\r])|\s*+[^\r]+?)\.\.\.\s++ok\s*+$)"
)
# Most lines are ruled out by their first character.
_AT_START = (
    r"\s*+(?=[TCoaPpt\d=.\-✓✔⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏▹▸━─])"
    f"(?:(?P<keep>{_KEEP_AT_START})|{_NOISE_AT_START})"
)


def strip_colours(text: str) -> tuple[str, list[int]]:
    """The colourless text, and which of its lines lost each LF that was inside a code."""
    if "\x1b" not in text:
        return text, []
    text = "\n".join(re.sub(r"\x1b\[[0-9;]*+[A-Za-z]", "", slab) for slab in slabs(text))
    pieces = []
    joined = []
    line = end = 0
    while (start := text.find("\x1b]", end)) >= 0:
        stop = text.find("\x07", start) + 1 or text.rfind("\x1b\\", start) + 2
        if stop < start + 2:
            break
        pieces.append(text[end:start])
        line += pieces[-1].count("\n")
        joined += [line] * text.count("\n", start, stop)
        end = stop
    return "".join([*pieces, text[end:]]), joined


def classify_text(text: str, keep: Sequence[str] = (), noise: Sequence[str] = ()) -> bytes:
    """The `LineClass` of each line of a colourless text. `keep` and `noise` are users' patterns."""
    classes = bytearray().join(map(_classify_slab, slabs(text)))
    if keep or noise:
        for patterns, line_class in ((noise, LineClass.NOISE), (keep, LineClass.KEEP)):
            for line in matching_lines(patterns, text):
                if classes[line] != LineClass.KEEP:
                    classes[line] = line_class
    return bytes(classes)


def _classify_slab(slab: str) -> bytearray:
    text = ascii_spaces(slab)
    matches = list(map(re.compile(_AT_START, re.ASCII).match, text.split("\n")))
    classes = bytearray([LineClass.UNDECIDED]) * len(matches)
    keep, noise = LineClass.KEEP, LineClass.NOISE
    for line, match in zip(compress(count(), matches), filter(None, matches), strict=True):
        classes[line] = keep if match["keep"] else noise

    words = Words(ascii_view(slab))
    panic = re.compile(rb"(?i)panic:\w").match
    found_words = words.found((*_KEEP_WORDS.split(), b"panic"))
    positions = [at for at, word in found_words if word != b"panic" or panic(words.text, at)]
    for pattern in _KEEP_ANYWHERE:
        if pattern[0] in text:
            positions += [found.end() for found in re.finditer(pattern + ".*+", text, re.ASCII)]
    for line in words.lines(positions):
        classes[line] = keep
    return classes
