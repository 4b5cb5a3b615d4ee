"""Which failure lines tell of the same thing: a test's title, its message, its summary line."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import count
from operator import eq

from slimtui.engines.text.failures import FailureList
from slimtui.engines.text.plain import compiled

_NOT_COUNTED = ("summary", "exit")
_DECORATION = (
    r"(?i)\[ *\d+%\]|\(?\b[\d.]+ ?m?s(?:ec)?\b\)?| - .*| stdout ----|^ *(?:not ok )?\d+[).]? -?"
    r"|\b(?:fail(?:ed|ures?)?|errors?|tests? )\b:?|(?<!\w)_{3,}|_{3,}(?!\w)|\.\.\.|\([\w.]+\)"
)
_QUALIFIER = r"::| [›>] |(?<=\w)[.#](?=test)"
_LONGEST_GAP = 3


class FailureGroups:
    """The failures of a text by their place in it, from 0."""

    def __init__(self, found: FailureList, lines: Sequence[str]) -> None:
        self.kinds, self.heads, self.stops = found.kinds, found.heads, found.stops
        self.groups = array("i")
        """The first failure that tells of the same thing; -1 for a total or an exit code."""
        self.partners = array("i")
        """The line that a failure needs beside it: a message's test, a trace's message; or -1."""
        self._group(found, lines)
        self.count: int = sum(map(eq, self.groups, count()))

    def around(self, line: int) -> int | None:
        """The failure whose lines include `line`."""
        index = bisect_right(self.heads, line) - 1
        return index if index >= 0 and line < self.stops[index] else None

    def starts_at(self, line: int) -> bool:
        index = self.around(line)
        return index is not None and self.heads[index] == line

    def left_out(self, kept: Iterable[int]) -> int:
        """How many things failed of which no line among `kept` tells."""
        if not self.count:
            return 0
        places = ((bisect_right(self.heads, line) - 1, line) for line in kept)
        shown = {self.groups[index] for index, line in places if self.heads[index] == line}
        return self.count - len(shown - {-1})

    def _group(self, found: FailureList, lines: Sequence[str]) -> None:
        groups, partners = self.groups, self.partners
        by_name: dict[str, int] = {}
        title = -1
        last_kind, last_stop = "exit", -1
        for index, (kind, head, stop) in enumerate(found):
            is_close = head - last_stop <= _LONGEST_GAP
            is_joinable = is_close and index > 0 and groups[-1] >= 0
            partner = -1
            if kind in _NOT_COUNTED:
                group = title = -1
            elif kind == "test":
                # Go prints a test's messages before its verdict.
                follows = is_joinable and title < 0 and last_kind in ("printed", "assertion")
                name = _test_name(lines[head])
                group = by_name.setdefault(name, groups[-1] if follows else index) if name else -1
                title = head
            elif is_close and title >= 0:
                group, partner = groups[-1] if is_joinable else index, title
            else:
                continues = last_kind in ("traceback", "crash") and kind != last_kind
                continues |= lines[head].startswith("Caused by")
                group, title = groups[-1] if is_joinable and continues else index, -1
            if kind == "traceback" and "Traceback (" in lines[head]:
                is_named = index + 1 < len(found) and found.heads[index + 1] == stop
                partner = stop if is_named else stop - 1
            groups.append(group)
            partners.append(partner)
            last_kind, last_stop = kind, stop


def _test_name(line: str) -> str:
    """The name as all of a runner's lines about a test spell it. Empty for a mere banner."""
    if line.startswith("FAIL\t"):
        return ""
    bare = compiled(_DECORATION).sub("", line[:300])
    return compiled(_QUALIFIER).split(bare)[-1].strip(" \t-=:[]✗✘✕✖❌×●─═⎯")
