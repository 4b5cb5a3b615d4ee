"""The lines of one result that would be missed, found once and then tested at any budget."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from slimtui.engines.failures import find_incidents
from slimtui.engines.plain import without_colours
from slimtui.engines.ranges import Ranges, lines_with
from slimtui.engines.result import Fate, Slimmed, Span
from slimtui.ledger.findings import Finding, Kind, Need
from slimtui.ledger.findings.edits import Reliance, needs_of
from slimtui.ledger.findings.mentions import Mentions
from slimtui.stores.model import Result

SHOWN_LENGTH = 300
MOST_DROPPED = 50
"""In one result. Any more are listed with the last."""
_TELLING = re.compile(r"[^\W_]")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")


class Suspects:
    def __init__(
        self,
        result: Result,
        blocks: Sequence[str],
        reliances: Sequence[Reliance],
        witnesses: Sequence[tuple[Result, Mentions]],
    ) -> None:
        """`witnesses` pairs each copy of the result with the calls of the session that holds it."""
        text = "\n".join(blocks)
        lines = text.split("\n")
        self._result = result
        self._shown: dict[int, str] = {}
        self._block_starts = [0, *accumulate(block.count("\n") + 1 for block in blocks)]
        self._needs: dict[tuple[Kind, Result], list[Need]] = {}
        for reliance in reliances:
            needs = self._needs.setdefault((Kind.BLIND_EDIT, reliance.edit), [])
            needs += needs_of(reliance, lines)
        for copy, mentions in witnesses:
            for later, need in mentions.needs(copy, lines):
                self._needs.setdefault((Kind.USED_LATER, later), []).append(need)
        incidents = find_incidents(lines)
        self._heads = {
            line
            for incident in incidents
            for line in incident.heads
            if not without_colours(lines[line]).startswith(("___", "==="))
        }
        self._twins: dict[int, list[int]] = {}
        """For a line of a failure, all the equal ones: to keep any of them is enough."""
        by_text: dict[str, list[int]] = {}
        for line in (line for incident in incidents for line in incident.lines):
            words = without_colours(lines[line]).strip()
            # A row of carets or dashes tells nothing that its neighbours do not.
            if _TELLING.search(words):
                self._twins[line] = by_text.setdefault(words, [])
                self._twins[line].append(line)
        firsts = (
            [line for line in incident.lines if self._twins.get(line, [-1])[0] == line]
            for incident in incidents
        )
        self._units = [*filter(None, firsts), *(_hunks(text) if "@@ -" in text else ())]
        """Each failure, and each hunk's changes."""

    def check(
        self, slimmed: Slimmed, blocks: Sequence[str], names_offsets: bool
    ) -> tuple[Finding, ...]:
        """`names_offsets`: the markers tell the agent to read their ranges from a snapshot."""
        spans = slimmed.spans
        # `slimmed.lines` would stay with the cached analysis, and double its size.
        lines = cache(lambda: "\n".join(blocks).split("\n"))
        omitted = lines_with(Fate.OMITTED, spans)
        rewritten = lines_with(Fate.REWRITTEN, spans)
        rewriting = "\n".join(t for s in spans if s.fate is Fate.REWRITTEN for t in s.output)

        def is_hidden(need: Need) -> bool:
            gone = all(line in omitted or line in rewritten for line in need.homes)
            return gone and need.text not in rewriting

        def finding(kind: Kind, found: list[int], later: Result | None, needed: str) -> Finding:
            places = tuple(sorted(set(found)))
            heads = [line for line in places if line in self._heads]
            is_failure = heads and kind is Kind.DROPPED_FAILURE
            line = heads[0] if is_failure else places[0]
            if line not in self._shown:
                self._shown[line] = lines()[line][:SHOWN_LENGTH]
            shown = self._shown[line]
            return Finding(kind, self._result, places, shown, later, needed[:SHOWN_LENGTH])

        findings = [
            finding(kind, [need.line for need in hidden], later, hidden[0].text)
            for (kind, later), needs in self._needs.items()
            if (hidden := sorted(filter(is_hidden, needs), key=lambda n: (n.line, -len(n.text))))
        ]
        findings += [finding(Kind.DROPPED_FAILURE, d, None, "") for d in self._dropped(omitted)]
        for span in spans:
            if span.claim and self._is_wrong(span, names_offsets):
                named = "{}-{}".format(*span.claim)
                first = min(span.start, self._block_starts[-1] - 1)
                findings.append(finding(Kind.WRONG_MARKER, [first], None, named))
                break
        return tuple(findings)

    def _dropped(self, omitted: Ranges) -> list[list[int]]:
        is_omitted, twins = omitted.__contains__, self._twins
        hidden = (
            [line for line in unit if all(map(is_omitted, twins.get(line, (line,))))]
            for unit in self._units
            if omitted.touches(unit[0], unit[-1] + 1)
        )
        dropped = list(filter(None, hidden))
        rest = [line for unit in dropped[MOST_DROPPED - 1 :] for line in unit]
        return [*dropped[: MOST_DROPPED - 1], rest] if rest else dropped

    def _is_wrong(self, span: Span, names_offsets: bool) -> bool:
        if span.claims_file_lines and not names_offsets:
            # These are the lines' own numbers, and they lead back to the file.
            return False
        first = self._block_starts[bisect_right(self._block_starts, span.start) - 1]
        return span.claim != (span.start - first + 1, span.stop - first)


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
