"""The start that nearly all lines share, such as a path and a date, which can be folded away."""

import re
from collections import Counter
from typing import NamedTuple

from rich.cells import cell_len

from slimtui.engines.text.ranges import Ranges
from slimtui.report.words import plain
from slimtui.ui.inspector.numbering import NumberedText

LINES_SAMPLED = 120
FEWEST_LINES = 8
NEARLY_ALL = 0.85
SHORTEST_FOLD = 10
LONGEST_PREFIX = 300
_WORD = r"\d+|[^\W\d]+|."


class SharedPrefix(NamedTuple):
    pattern: re.Pattern[str]
    """Each group is one fold."""
    text: str
    """The prefix, with `#` for a number that differs between lines, which is never folded."""
    usual_width: int
    """Three in four lines are at most this wide."""

    def folds(self, line: str) -> Ranges:
        match = self.pattern.match(line)
        return Ranges(map(match.span, range(1, self.pattern.groups + 1)) if match else ())


def find_shared_prefix(text: NumberedText) -> SharedPrefix | None:
    places = range(0, len(text), -(-len(text) // LINES_SAMPLED) or 1)
    lines = [line for i in places if (line := plain(text.body(i)[: 2 * LONGEST_PREFIX]).rstrip())]
    if len(set(lines)) < FEWEST_LINES:
        return None
    pieces = _shared_pieces(lines)
    while pieces and not _is_worth_folding(pieces[-1]):
        pieces.pop()
    if not pieces:
        return None
    pattern = "".join(
        r"\d+" if p is None else f"({re.escape(p)})" if _is_worth_folding(p) else re.escape(p)
        for p in pieces
    )
    usual_width = sorted(map(cell_len, lines))[len(lines) * 3 // 4]
    return SharedPrefix(re.compile(pattern), "".join(p or "#" for p in pieces), usual_width)


def _shared_pieces(lines: list[str]) -> list[str | None]:
    """Shared texts, up to the first word that differs. One number between them may differ, as in
    `path:12:date`, and is None."""
    enough, word = NEARLY_ALL * len(lines), re.compile(_WORD)
    rests = [line[:LONGEST_PREFIX] for line in lines]
    pieces: list[str | None] = []
    while True:
        # A line that is all prefix does not count, so that something is always left to see.
        split = [(m[0], r[m.end() :]) for r in rests if (m := word.match(r)) and m.end() < len(r)]
        commonest, count = (Counter(first for first, _rest in split).most_common(1) or [("", 0)])[0]
        if count >= enough:
            rests = [rest for first, rest in split if first == commonest]
            earlier = pieces.pop() if pieces and pieces[-1] else ""
            pieces.append(f"{earlier}{commonest}")
            continue
        rests = [rest for first, rest in split if first.isdecimal()]
        if len(rests) < enough or None in pieces:
            return pieces
        pieces.append(None)


def _is_worth_folding(piece: str | None) -> bool:
    """Indentation is no prefix: it says something."""
    return piece is not None and len(piece.strip()) >= SHORTEST_FOLD
