"""Users' patterns, with the meaning that `new RegExp(pattern, "i")` has in Node.

A pattern is rewritten for the `regex` module, which can time out. Pattern and text both become
upper-case UTF-16 units first, so that JavaScript's way of ignoring case is the one that applies.
"""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NoReturn

import regex

from slimtui.engines.text.measure import SPACE
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_Ranges = list[tuple[int, int]]

_LAST_UNIT = 0xFFFF
_MOST_COPIES = 20_000
_SECONDS, _SECONDS_PER_CHAR = 1.0, 1e-6

_CLASSES: dict[str, _Ranges] = {
    "d": [(0x30, 0x39)],
    "w": [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)],
    "s": [(ord(space), ord(space)) for space in sorted(SPACE)],
}
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "b": 8}
_ASSERTIONS = {"^": r"\A", "$": r"\Z", r"\b": r"\b", r"\B": r"\B"}
_QUANTIFIER = r"(?:[*+?]|\{([0-9]+)(,[0-9]*)?\})\??"
_NAME = r"<((?:[^\W\d]|\$)[\w$]*)>"


def matching_lines(patterns: Sequence[str], text: str) -> Iterator[int]:
    """The lines that each pattern matches. A pattern that takes too long raises `SlimtuiError`."""
    if not patterns:
        return
    lines = [_upper(_as_units(line)) for line in text.split("\n")]
    for pattern in patterns:
        search = compile_pattern(pattern).search
        deadline = time.thread_time() + _SECONDS + _SECONDS_PER_CHAR * len(text)
        try:
            for index, line in enumerate(lines):
                if search(line, timeout=_SECONDS + _SECONDS_PER_CHAR * len(line)):
                    yield index
                if time.thread_time() > deadline:
                    raise TimeoutError
        except TimeoutError, MemoryError:
            raise SlimtuiError(
                _(
                    "the pattern {pattern} takes too long to match, and may stall dsh too;"
                    " avoid repeats inside repeats, such as (a+)+"
                ).format(pattern=pattern[:80])
            ) from None


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    translator = _Translator(pattern)
    try:
        return regex.compile(translator.translate(), regex.ASCII | regex.VERSION0)
    except regex.error, RecursionError, OverflowError:
        translator.refuse(_("it is too deeply nested or repeats too often"))


def _as_units(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("[\U00010000-\U0010ffff]", _as_pair, text)


def _as_pair(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


@cache
def _upper_units() -> dict[int, int]:
    """A unit changes case only to one other unit, and never into ASCII."""
    uppers = ((code, chr(code).upper()) for code in range(_LAST_UNIT + 1))
    return {
        code: ord(upper)
        for code, upper in uppers
        if len(upper) == 1 and ord(upper) != code and (code < 128 or not upper.isascii())
    }


def _upper(text: str) -> str:
    return text.upper() if text.isascii() else text.translate(_upper_units())


def _complement(ranges: _Ranges) -> _Ranges:
    starts = [0, *(last + 1 for _first, last in ranges)]
    stops = [*(first for first, _last in ranges), _LAST_UNIT + 1]
    return [(start, stop - 1) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _write_class(ranges: _Ranges, negated: bool = False) -> str:
    if not ranges:
        return r"[\s\S]" if negated else "(?!)"
    members = [rf"\u{first:04x}-\u{last:04x}" for first, last in ranges]
    uppers = {
        upper
        for code, upper in _upper_units().items()
        if any(first <= code <= last for first, last in ranges)
    }
    members += [
        rf"\u{upper:04x}"
        for upper in sorted(uppers)
        if not any(first <= upper <= last for first, last in ranges)
    ]
    return f"[{'^' * negated}{''.join(members)}]"


class _Translator:
    """A parser of the syntax without the `u` flag, as lenient as Node is."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._source = _as_units(pattern)
        self._at = 0
        tokens = re.findall(r"\\.|\[(?:\\.|[^]\\])*+\]?|(\((?!\?)|\(\?<(?![=!]))", pattern, re.S)
        self._openings = [token for token in tokens if token]
        self._opened = 0
        self._names: dict[str, int] = {}
        # JavaScript empties a group at each turn of a repeat, and matches look-behinds backwards.
        self._plain_groups: set[int] = set()
        self._referred: set[int] = set()
        self._behind = 0

    def translate(self) -> str:
        translation, _copies = self._alternatives()
        if self._at < len(self._source):
            self._reject()
        if not self._referred <= self._plain_groups:
            self._refuse_reference()
        return translation

    def refuse(self, reason: str) -> NoReturn:
        raise SlimtuiError(
            _("slimtui cannot give the pattern {pattern} JavaScript's meaning: {reason}").format(
                pattern=self._pattern[:80], reason=reason
            )
        )

    def _refuse_reference(self) -> NoReturn:
        self.refuse(_("it refers to a group that is repeated, comes later or looks behind"))

    def _reject(self) -> NoReturn:
        raise SlimtuiError(
            _("{pattern} is not a valid JavaScript regular expression (at character {at})").format(
                pattern=self._pattern[:80], at=min(self._at + 1, len(self._source))
            )
        )

    def _take(self, pattern: str) -> re.Match[str] | None:
        match = re.compile(pattern, re.S).match(self._source, self._at)
        if match:
            self._at = match.end()
        return match

    def _alternatives(self) -> tuple[str, int]:
        """The translation, and the number of atoms that `regex` unrolls its repeats to."""
        pieces = []
        copies = 0
        while self._at < len(self._source) and self._source[self._at] != ")":
            if self._take(r"\|"):
                pieces.append("|")
            elif assertion := self._take(r"[$^]|\\[bB]"):
                pieces.append(_ASSERTIONS[assertion[0]])
            elif behind := self._take(r"\(\?<[=!]"):
                self._behind += 1
                piece, size = self._group(behind[0])
                self._behind -= 1
                pieces.append(piece)
                copies += size
            else:
                piece, size = self._repeated_atom()
                pieces.append(piece)
                copies += size
        if copies > _MOST_COPIES:
            raise OverflowError
        return "".join(pieces), copies

    def _repeated_atom(self) -> tuple[str, int]:
        opened = self._opened
        atom, copies = self._atom()
        repeat = self._take(_QUANTIFIER)
        if not repeat:
            return atom, copies
        if len(repeat[0]) > 24:
            raise OverflowError
        least, most = int(repeat[1] or 1), (repeat[2] or "")[1:]
        if most and int(most) < least:
            self._reject()
        self._plain_groups -= set(range(opened + 1, self._opened + 1))
        return f"(?:{atom}){repeat[0]}", copies * max(1, least)

    def _atom(self) -> tuple[str, int]:
        if re.compile(_QUANTIFIER).match(self._source, self._at):
            self._reject()
        if opening := self._take(r"\(\?[:=!]"):
            return self._group(opening[0])
        if opening := self._take(rf"\((?:\?{_NAME})?"):
            return self._capture(opening[1])
        if self._take(r"\."):
            return r"[^\n\r\u2028\u2029]", 1
        if opening := self._take(r"\[(\^?)"):
            return _write_class(self._members(), bool(opening[1])), 1
        if (group := self._reference()) is not None:
            if group not in self._plain_groups or self._behind:
                self._refuse_reference()
            self._referred.add(group)
            # A group that took no part matches the empty string.
            return rf"(?({group})\g<{group}>)", 1
        member = self._member(in_class=False)
        if isinstance(member, int):
            return rf"\u{ord(_upper(chr(member))):04x}", 1
        return _write_class(member), 1

    def _group(self, opening: str) -> tuple[str, int]:
        inside, copies = self._alternatives()
        if not self._take(r"\)"):
            self._reject()
        return f"{opening}{inside})", max(1, copies)

    def _capture(self, name: str | None) -> tuple[str, int]:
        self._opened = number = self._opened + 1
        if name and self._names.setdefault(name, number) != number:
            self._reject()
        group = self._group("(")
        if not self._behind:
            self._plain_groups.add(number)
        return group

    def _reference(self) -> int | None:
        start = self._at
        if (digits := self._take(r"\\([1-9][0-9]{0,8})")) and int(digits[1]) <= len(self._openings):
            return int(digits[1])
        self._at = start
        if "(?<" in self._openings and self._take(r"\\k"):
            name = self._take(_NAME) or self._reject()
            return self._names.get(name[1], 0)
        return None

    def _members(self) -> _Ranges:
        ranges: _Ranges = []
        while not self._take(r"\]"):
            members = [self._member(in_class=True)]
            if self._take(r"-(?!\])"):
                first, last = members[0], self._member(in_class=True)
                if not isinstance(first, int) or not isinstance(last, int):
                    members += [ord("-"), last]
                elif first > last:
                    self._reject()
                else:
                    members = [[(first, last)]]
            for member in members:
                ranges += [(member, member)] if isinstance(member, int) else member
        return ranges

    def _member(self, in_class: bool) -> int | _Ranges:
        """One unit, or the ranges of a class such as `\\d`."""
        if escape := self._take(r"\\([dwsDWS])"):
            ranges = _CLASSES[escape[1].lower()]
            return _complement(ranges) if escape[1].isupper() else ranges
        if escape := self._take(r"\\([tnvfrb])"):
            return _CONTROLS[escape[1]]
        if escape := self._take(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})"):
            return int(escape[0][2:], 16)
        if escape := self._take(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?)"):
            return int(escape[1], 8)
        if escape := self._take(r"\\c([A-Za-z0-9_])" if in_class else r"\\c([A-Za-z])"):
            return ord(escape[1]) % 32
        literal = self._take(r"\\(?=c)|\\.|[^\\]") or self._reject()
        return ord(literal[0][-1])
