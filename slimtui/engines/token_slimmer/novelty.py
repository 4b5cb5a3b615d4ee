"""How many of a line's words no earlier line had, with numbers and ids counted as alike."""

import re
from math import floor
lazy from unicodedata import category

lazy import regex

_HEX = b"0123456789abcdefABCDEF"
_SHORTEST_ID = b"h" * 12
_UUID_OPENING = b"hhhhhhhh-hhhh-hhhh-hhhh-"

_HEX_SHAPES = bytes(
    ord("h" if byte in _HEX else "w" if bytes([byte]).isalnum() or byte == ord("_") else " ")
    if byte != ord("-")
    else byte
    for byte in range(256)
)
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
# A NUL of the text's own is the same word character as a masked number.
_ONLY_WORDS = bytes(
    byte if byte > 127 or byte == 10 or bytes([byte]).isalnum() else ord(" " if byte else "0")
    for byte in range(256)
).lower()
_ASCII = bytes(range(128))
_ONLY_ASCII_WORDS = _ONLY_WORDS[:128].ljust(256)


class Novelty:
    """Give it a text's slabs in order."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()

    def points(self, slab: str) -> list[int]:
        """Each line's points."""
        seen = self._seen
        known = len(seen)
        points = []
        for words in map(bytes.split, _words(slab).split(b"\n")):
            seen.update(words)
            if new := len(seen) - known:
                known += new
                points.append(floor(400 * new / len(set(words)) + 0.5))
            else:
                points.append(-200 if words else 0)
        return points


def _words(slab: str) -> bytes:
    """The words between spaces, line for line, with `0` for each number and id."""
    text: bytes = _mask_ids(slab.encode("utf-8", "surrogatepass")).translate(_ZEROS)
    text = b"0".join(re.split(b"000*+", text))
    if not text.isascii():
        # Most often the only others are signs, such as the arrow after each line's number.
        others = text.translate(None, _ASCII).decode("utf-8", "surrogatepass")
        if _drop_signs("".join(set(others))).isspace():
            return text.translate(_ONLY_ASCII_WORDS)
        lines = text.split(b"\n")
        foreign = [index for index, line in enumerate(lines) if not line.isascii()]
        joined = b"\n".join([lines[index] for index in foreign]).decode("utf-8", "surrogatepass")
        for index, line in zip(foreign, _drop_signs(joined.lower()).split("\n"), strict=True):
            lines[index] = line.encode()
        text = b"\n".join(lines)
    return text.translate(_ONLY_WORDS)


def _mask_ids(text: bytes) -> bytes:
    """Replace each UUID and each long hex word by a digit."""
    shapes = b" %b " % text.translate(_HEX_SHAPES)
    find = shapes.find
    hex_run = re.compile(b"h++").match
    pieces = []
    end = copied = 0
    while (start := find(_SHORTEST_ID, end)) >= 0:
        run = hex_run(shapes, start)
        assert run
        end = run.end()
        if ord("w") in (shapes[start - 1], shapes[end]):
            continue
        if end - start == len(_SHORTEST_ID) and shapes.endswith(
            (b" " + _UUID_OPENING, b"-" + _UUID_OPENING), 0, start
        ):
            start -= len(_UUID_OPENING)
        pieces.append(text[copied : start - 1])
        copied = end - 1
    return b"0".join([*pieces, text[copied:]])


def _drop_signs(text: str) -> str:
    """Replace by a space what is neither ASCII nor a letter nor a number."""
    sign = re.compile(r"[^\w\x00-\x7f]")
    if all(category(found) != "Cn" for found in set(sign.findall(text))):
        return sign.sub(" ", text)
    # Like Node, `regex` knows letters that are newer than Python's tables.
    return regex.sub(r"[^\p{L}\p{N}\x00-\x7f]", " ", text)
