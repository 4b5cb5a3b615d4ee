"""The failures and diff hunks of one result, found once and then tested at any budget."""

import re
from collections.abc import Iterator

from slimtui.engines.text.failure_rules import DETAIL, DOCUMENT_SUFFIXES, FRAME
from slimtui.engines.text.failures import find_incidents
from slimtui.engines.text.plain import without_colours
from slimtui.engines.text.ranges import Ranges
from slimtui.ledger.findings import SHOWN_LENGTH, Evidence, Kind

MOST_DROPPED = 50
"""Of each kind in one result. Any more are listed with the last."""
_TELLING = re.compile(r"[^\W_]")
_EXPLAINS = re.compile(f"{FRAME}|{DETAIL}")
_NAMES_A_PLACE = re.compile(r"\w\.\w{1,5}[:(]\d")
_COMPLAINS = re.compile(r"(?i)error|fail|exception|assert|mismatch|expect|\b(?:want|got|should)\b")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")


class FailuresAndHunks:
    def __init__(self, text: str, path: str = "") -> None:
        """`path` is the file that `text` shows, if any."""
        lines = text.split("\n")
        self._hunks = list(_hunks(text)) if "@@ -" in text else []
        changed = {line for hunk in self._hunks for line in hunk}
        # A document only talks of errors, and what a diff adds or removes is source code.
        found = [] if path.lower().endswith(DOCUMENT_SUFFIXES) else find_incidents(lines)
        incidents = [each for each in found if each.heads[0] not in changed]
        self._heads = {
            line
            for incident in incidents
            for line in incident.heads
            if not without_colours(lines[line]).startswith(("___", "==="))
        }
        self._equals: dict[int, list[int]] = {}
        """For a line of a failure, all the equal ones: to keep any of them is enough."""
        by_text: dict[str, list[int]] = {}
        for line in (line for incident in incidents for line in incident.lines):
            words = without_colours(lines[line]).strip()
            # A row of carets or dashes tells nothing that its neighbours do not.
            if _TELLING.search(words):
                self._equals[line] = by_text.setdefault(words, [])
                self._equals[line].append(line)
        firsts = (
            [line for line in incident.lines if self._equals.get(line, [-1])[0] == line]
            for incident in incidents
        )
        self._failures = list(filter(None, firsts))
        heads = {line for incident in incidents for line in incident.heads}
        self._telling = {
            line
            for failure in self._failures
            for line in failure
            if line in heads or _explains(lines[line], follows_head=line - 1 in heads)
        }
        """The rest of a failure's report is mostly the output that it quotes."""

    def dropped(self, omitted: Ranges) -> Iterator[Evidence]:
        for lines in self._omitted_of(self._failures, omitted):
            if telling := [line for line in lines if line in self._telling]:
                head = next(filter(self._heads.__contains__, telling), telling[0])
                yield Evidence(Kind.DROPPED_FAILURE.value, tuple(lines), head)
        for lines in self._omitted_of(self._hunks, omitted):
            yield Evidence(Kind.DROPPED_HUNK.value, tuple(lines), lines[0])

    def _omitted_of(self, groups: list[list[int]], omitted: Ranges) -> list[list[int]]:
        is_omitted, equals = omitted.__contains__, self._equals
        hidden = (
            [line for line in group if all(map(is_omitted, equals.get(line, (line,))))]
            for group in groups
            if omitted.touches(group[0], group[-1] + 1)
        )
        dropped = list(filter(None, hidden))
        rest = [line for group in dropped[MOST_DROPPED - 1 :] for line in group]
        return [*dropped[: MOST_DROPPED - 1], rest] if rest else dropped


def _explains(line: str, follows_head: bool) -> bool:
    """Whether a line under a failure is its message or trace. A test's log names places too."""
    line = without_colours(line[:SHOWN_LENGTH])
    if _EXPLAINS.match(line):
        return True
    return bool(_COMPLAINS.search(line)) if _NAMES_A_PLACE.search(line) else follows_head


def _hunks(text: str) -> Iterator[list[int]]:
    """The added and removed lines of each hunk of a diff, blank ones aside."""
    hunks: list[list[int]] = []
    old = new = 0
    for index, line in enumerate(without_colours(text).split("\n")):
        sign = line[:1]
        if header := sign == "@" and _HUNK.match(line):
            old, new = int(header[1] or 1), int(header[2] or 1)
            hunks.append([])
        elif (old > 0 or new > 0) and sign in " +-":
            old, new = old - (sign != "+"), new - (sign != "-")
            if sign in ("+", "-") and line[1:].strip():
                hunks[-1].append(index)
        elif sign != "\\":
            old = new = 0
    return filter(None, hunks)
