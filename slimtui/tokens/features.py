"""A text as a few counts, from which each family's weights give its tokens.

A tokenizer cuts where the kind of character changes, so what is counted is pairs of neighbouring
kinds. This runs on every text of a store, hence bytes and whole-string operations throughout.
"""

import string
from collections.abc import Iterable

FEATURES_VERSION = 1
"""Raised whenever a count changes its meaning, since caches hold the counts."""

_NEWLINE, _LOWER, _UPPER, _DIGIT, _SPACE, _TAB, _MARK = range(7)
_ALPHABET, _SYMBOL, _KANA, _HAN, _HANGUL, _ASTRAL = range(7, 13)
_FIRST_BYTES = {
    _NEWLINE: b"\r\n",
    _LOWER: string.ascii_lowercase.encode(),
    _UPPER: string.ascii_uppercase.encode(),
    _DIGIT: string.digits.encode(),
    _SPACE: b" ",
    _TAB: b"\t",
    _ALPHABET: bytes(range(0xC0, 0xE2)),
    _SYMBOL: b"\xe2",
    _KANA: b"\xe3\xef",
    _HAN: bytes(range(0xE4, 0xEA)),
    _HANGUL: bytes(range(0xEA, 0xEE)),
    _ASTRAL: b"\xee" + bytes(range(0xF0, 0x100)),
}
_KINDS = bytes(
    next((kind for kind, found in _FIRST_BYTES.items() if byte in found), _MARK)
    for byte in range(256)
)
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_ANY = range(16)
_LETTER = (_LOWER, _UPPER)

_RULES = {
    "laterLetter": (_LETTER, [_LOWER]),
    "laterSpace": ([_SPACE], [_SPACE]),
    "laterCapital": ([_UPPER], [_UPPER]),
    "wordAfterSpace": ([_SPACE], _LETTER),
    "word": (_ANY, _LETTER),
    "laterDigit": ([_DIGIT], [_DIGIT]),
    "number": (_ANY, [_DIGIT]),
    "laterMark": ([_MARK], [_MARK]),
    "mark": (_ANY, [_MARK]),
    "indent": ([_NEWLINE, _SYMBOL], [_SPACE, _TAB]),
    "space": (_ANY, [_SPACE, _TAB]),
    "newline": (_ANY, [_NEWLINE]),
    "symbol": (_ANY, [_SYMBOL]),
    "alphabet": (_ANY, [_ALPHABET]),
    "kana": (_ANY, [_KANA]),
    "han": (_ANY, [_HAN]),
    "hangul": (_ANY, [_HANGUL]),
    "astral": (_ANY, _ANY),
}
"""Each character counts under the first rule that has the kind before it and its own kind."""

FEATURE_NAMES = tuple(_RULES)
FEATURE_COUNT = len(_RULES)
Features = tuple[int, ...]

_FEATURE_OF_PAIR = bytes(
    next(
        index
        for index, (before, own) in enumerate(_RULES.values())
        if pair >> 4 in before and pair & 15 in own
    )
    for pair in range(256)
)
_IN_WORD = bytes(pair for pair in range(256) if _FEATURE_OF_PAIR[pair] == 0)
_ASCII_FEATURES = range(1, FEATURE_NAMES.index("symbol"))
_ALL_FEATURES = range(1, FEATURE_COUNT)
_NO_WIDE = (0,) * (len(_ALL_FEATURES) - len(_ASCII_FEATURES))


def text_features(blocks: Iterable[str]) -> Features:
    """The counts named in `FEATURE_NAMES`, for blocks that are sent together."""
    text = "\n".join(blocks)
    is_ascii = text.isascii()
    encoded = text.encode("utf-8", "surrogatepass")
    kinds = encoded.translate(_KINDS, b"" if is_ascii else _CONTINUATION_BYTES)
    # Each byte gets the kind before it in its upper half.
    number = int.from_bytes(kinds, "big")
    pairs = (number | number >> 4).to_bytes(len(kinds), "big")
    others = pairs.translate(_FEATURE_OF_PAIR, _IN_WORD)
    in_words = len(pairs) - len(others)
    if is_ascii:
        return in_words, *map(others.count, _ASCII_FEATURES), *_NO_WIDE
    return in_words, *map(others.count, _ALL_FEATURES)
