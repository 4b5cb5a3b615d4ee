"""A text as a few counts, from which each family's weights give its tokens.

A tokenizer cuts where the kind of character changes, so what is counted is pairs of neighbouring
kinds. This runs on every text of a store, hence bytes and whole-string operations throughout.
"""

from collections.abc import Iterable

_NEWLINE, _LOWER, _UPPER, _DIGIT, _SPACE, _TAB, _RULER, _MARK = range(8)
_ALPHABET, _SYMBOL, _KANA, _HAN, _HANGUL, _EMOJI = range(8, 14)
_FIRST_BYTES = {
    _NEWLINE: b"\r\n",
    _LOWER: range(ord("a"), ord("z") + 1),
    _UPPER: range(ord("A"), ord("Z") + 1),
    _DIGIT: b"0123456789",
    _SPACE: b" ",
    _TAB: b"\t",
    _RULER: b"-=*#~",
    _ALPHABET: range(0xC0, 0xE2),  # Accented Latin, Greek, Cyrillic, Arabic, Indic and so on.
    _SYMBOL: b"\xe2",  # Arrows, box drawing and dingbats.
    _KANA: b"\xe3\xef",  # With the CJK and full-width punctuation.
    _HAN: range(0xE4, 0xEA),
    _HANGUL: range(0xEA, 0xEE),
    _EMOJI: [0xEE, *range(0xF0, 0x100)],
}
"""Each kind by its characters' first byte in UTF-8. Any other is a `_MARK`."""
_ANY, _LETTERS, _MARKS, _BLANKS = range(16), (_LOWER, _UPPER), (_RULER, _MARK), (_SPACE, _TAB)

_RULES = {
    "laterLetter": (_LETTERS, [_LOWER]),
    "laterCapital": ([_UPPER], [_UPPER]),
    "wordAfterSpace": ([_SPACE], _LETTERS),
    "wordInName": ([_LOWER, _DIGIT], _LETTERS),
    "wordAfterMark": (_MARKS, _LETTERS),
    "word": (_ANY, _LETTERS),
    "laterDigit": ([_DIGIT], [_DIGIT]),
    "numberAfterSpace": (_BLANKS, [_DIGIT]),
    "number": (_ANY, [_DIGIT]),
    "laterRuler": ([_RULER], [_RULER]),
    "laterMark": (_MARKS, _MARKS),
    "mark": (_ANY, _MARKS),
    "laterSpace": ([_SPACE], [_SPACE]),
    "indent": ([_NEWLINE, _SYMBOL], _BLANKS),
    "space": (_ANY, _BLANKS),
    "joinedNewline": ([*_MARKS, _NEWLINE], [_NEWLINE]),
    "newline": (_ANY, [_NEWLINE]),
    "laterSymbol": ([_SYMBOL], [_SYMBOL]),
    "symbol": (_ANY, [_SYMBOL]),
    "alphabet": (_ANY, [_ALPHABET]),
    "kana": (_ANY, [_KANA]),
    "han": (_ANY, [_HAN]),
    "hangul": (_ANY, [_HANGUL]),
    "emoji": (_ANY, [_EMOJI]),
}
"""Each character counts under the first rule that has the kind before it and its own kind."""

_CODES = {name: chr(index) for index, name in enumerate(_RULES)}
# Tokenizers cut a long number into threes.
_SOUGHT = {"threeLaterDigits": 3 * _CODES["laterDigit"]} | _CODES
del _SOUGHT["laterLetter"]

FEATURE_NAMES = ("laterLetter", *_SOUGHT)
FEATURE_COUNT = len(FEATURE_NAMES)
Features = tuple[int, ...]


def _table(pairs: Iterable[tuple[int, int]], otherwise: int) -> bytes:
    """For `translate`. Of several pairs for one byte, the first holds."""
    found = dict(reversed(list(pairs)))
    return bytes([found.get(byte, otherwise) for byte in range(256)])


_KINDS = _table(((byte, kind) for kind, found in _FIRST_BYTES.items() for byte in found), _MARK)
_FEATURE_OF_PAIR = _table(
    (
        (before << 4 | own, index)
        for index, (befores, owns) in enumerate(_RULES.values())
        for before in befores
        for own in owns
    ),
    0,
)
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_INSIDE_WORDS = bytes(pair for pair in range(256) if not _FEATURE_OF_PAIR[pair])
_COUNTED = list(_SOUGHT.values())
_COUNTED_IN_ASCII = _COUNTED[: FEATURE_NAMES.index("newline")]
_NONE_BEYOND_ASCII = (0,) * (len(_COUNTED) - len(_COUNTED_IN_ASCII))


def text_features(blocks: Iterable[str]) -> Features:
    """The counts named in `FEATURE_NAMES`, for blocks that are sent together."""
    text = "\n".join(blocks)
    encoded = text.encode("utf-8", "surrogatepass")
    if text.isascii():
        return *_count(encoded.translate(_KINDS), _COUNTED_IN_ASCII), *_NONE_BEYOND_ASCII
    return _count(encoded.translate(_KINDS, _CONTINUATION_BYTES), _COUNTED)


def _count(kinds: bytes, counted: list[str]) -> Features:
    # Each byte gets the kind before it in its upper half.
    number = int.from_bytes(kinds, "big")
    pairs = (number | number >> 4).to_bytes(len(kinds), "big")
    # Half of all characters are inside words, and are counted by taking them away.
    # `str.count` finds a character four times as fast as `bytes.count`.
    others = pairs.translate(_FEATURE_OF_PAIR, _INSIDE_WORDS).decode()
    return len(pairs) - len(others), *map(others.count, counted)
