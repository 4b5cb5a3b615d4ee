"""Rank a diff: every file's name, then whole hunks shared among the files, then their context."""

import re
from math import log2

from slimtui.engines.failures import find_failures
from slimtui.engines.focus.ranking import ESSENTIAL, Ranking
from slimtui.engines.plain import LineFinder
from slimtui.engines.result import Reason
from slimtui.i18n import N_

_CHANGE = 8.0
_CONTEXT = -1.0
_LONGEST_PIECE = 30
_GENERATED = r"(?:\.lock|lock\.(?:json|yaml)|go\.sum|\.min\.\w+|\.snap|\.map|\.svg)\b"
_ROUTINE_HEADERS = ("index ", "--- ", "+++ ", "similarity ", "\\ ")


def is_diff(finder: LineFinder) -> bool:
    """Whether hunks make up much of the text; a log may quote a small one."""
    if not finder.holding("\n@@ -|\n@@@ -"):
        return False
    sample = finder.lines[:: len(finder.lines) // 200 + 1]
    return sum(line[:1] in " +-@" for line in sample) >= 0.6 * len(sample)


def rank_diff(finder: LineFinder) -> Ranking:
    lines = finder.lines
    ranking = Ranking(len(lines))
    ranking.verbatim = True
    files: dict[int, float] = {}
    changes: dict[int, float] = {}
    prose: dict[int, float] = {}
    in_hunk = named = False
    base = points = _CHANGE
    file_size = piece = prose_size = 0
    for index, line in enumerate(lines):
        starts_file = line.startswith("diff ") or (
            line.startswith("--- ") and "".join(lines[index + 1 : index + 2]).startswith("+++ ")
        )
        if starts_file:
            if not named or line[0] == "d":
                files[index] = ESSENTIAL - 3
                base = _CHANGE - 6 * bool(re.search(_GENERATED, line[:1000]))
            if not named and line[0] == "-":
                files[index + 1] = ESSENTIAL - 3
            in_hunk, named, file_size = False, True, 0
        elif line.startswith("@@") or (in_hunk and line.startswith(("+", "-"))):
            if line[0] == "@" or piece >= _LONGEST_PIECE:
                # The more of a file is shown already, the less its next hunk is worth.
                points, piece = base - 0.6 * log2(1 + file_size / 400), 0
            changes[index] = points
            in_hunk, named = True, False
            file_size += len(line)
            piece += 1
        elif not (in_hunk and line[:1] in " \\") and not line.startswith(_ROUTINE_HEADERS):
            in_hunk = False
            prose_size += len(line)
            prose[index] = _CHANGE + 1 - log2(1 + prose_size / 400)
    ranking.add(N_("closeness to a change"), _closeness(len(lines), list(changes)))
    for name, floors in (
        (N_("file header"), files),
        (N_("changed line or hunk header"), changes),
        (N_("text around the diff"), prose),
    ):
        ranking.lift(name, floors, Reason.STRUCTURE)
    if prose:
        ranking.failures = [failure for failure in find_failures(finder) if failure.head in prose]
        failing = {
            i: ESSENTIAL - 4 for _, head, stop in ranking.failures for i in range(head, stop)
        }
        ranking.lift(N_("failure"), failing, Reason.FAILURE)
    return ranking


def _closeness(count: int, changes: list[int]) -> list[float]:
    points = [_CONTEXT] * count
    for before, after in zip([-count, *changes], [*changes, 2 * count], strict=True):
        for line in range(max(before + 1, 0), min(after, count)):
            points[line] -= log2(min(line - before, after - line))
    return points
