"""Which failure lines tell of the same thing: a test's title, its message, its summary line."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from slimtui.engines.failures import Failure
from slimtui.engines.plain import compiled

_NOT_COUNTED = ("summary", "exit")
_DECORATION = (
    r"(?i)\[ *\d+%\]|\(?\b[\d.]+ ?m?s(?:ec)?\b\)?| - .*| stdout ----|^ *(?:not ok )?\d+[).]? -?"
    r"|\b(?:fail(?:ed|ures?)?|errors?|tests? )\b:?|(?<!\w)_{3,}|_{3,}(?!\w)|\.\.\.|\([\w.]+\)"
)
_QUALIFIER = r"::| [›>] |(?<=\w)[.#](?=test)"
_LONGEST_GAP = 3


class FailureGroups:
    """The failures of a text by their place in it, from 0."""

    def __init__(self, found: Sequence[Failure] = (), lines: Sequence[str] = ()) -> None:
        self.heads = array("i", [failure.head for failure in found])
        self.stops = array("i", [failure.stop for failure in found])
        self.groups = array("i")
        """Equal for failures that tell of one thing; -1 for a total, a banner or an exit code."""
        self.partners = array("i")
        """The line that a failure needs beside it: a message's test, a trace's message; or -1."""
        self.records = {failure.head for failure in found if failure.kind == "record"}
        self._group(found, lines)
        self.count = len(set(self.groups) - {-1})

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

    def _group(self, found: Sequence[Failure], lines: Sequence[str]) -> None:
        groups, partners = self.groups, self.partners
        by_name: dict[str, int] = {}
        title = -1
        previous = Failure("exit", -1, -1)
        for index, failure in enumerate(found):
            kind, head, stop = failure
            is_near = head - previous.stop <= _LONGEST_GAP and bool(groups) and groups[-1] >= 0
            partner = -1
            if kind in _NOT_COUNTED:
                group = title = -1
            elif kind == "test":
                # Go prints a test's messages before its verdict.
                follows = is_near and title < 0 and previous.kind in ("printed", "assertion")
                name = _test_name(lines[head])
                group = by_name.setdefault(name, groups[-1] if follows else index) if name else -1
                title = head
            elif head - previous.stop <= _LONGEST_GAP and title >= 0:
                group, partner = groups[-1] if is_near else index, title
            else:
                continues = previous.kind in ("traceback", "crash") and kind != previous.kind
                continues |= lines[head].startswith("Caused by")
                group, title = groups[-1] if is_near and continues else index, -1
            if kind == "traceback" and "Traceback (" in lines[head]:
                is_named = index + 1 < len(found) and found[index + 1].head == stop
                partner = stop if is_named else stop - 1
            groups.append(group)
            partners.append(partner)
            previous = failure


def _test_name(line: str) -> str:
    """The name as all of a runner's lines about a test spell it. Empty for a mere banner."""
    if line.startswith("FAIL\t"):
        return ""
    bare = compiled(_DECORATION).sub("", line[:300])
    return compiled(_QUALIFIER).split(bare)[-1].strip(" \t-=:[]✗✘✕✖❌×●─═⎯")
