"""Rank a diff: file names and whole hunks, shared among the files, before any context."""

import re
from collections.abc import Sequence
from itertools import accumulate
from math import log2
from typing import NamedTuple

from slimtui.engines.failures import find_failures
from slimtui.engines.focus.ranking import MARKER_SIZE, Ranking, fading
from slimtui.engines.focus.repeats import lift_failures
from slimtui.engines.plain import LineFinder
from slimtui.engines.result import Reason
from slimtui.i18n import N_

_CHANGE = 10.0
_CONTEXT = -3.0
_LONGEST_PIECE = 30
_GENERATED = r"(?:\.lock|lock\.(?:json|yaml)|go\.sum|\.min\.\w+|\.snap|\.map|\.svg)\b"
_ROUTINE_HEADERS = ("index ", "--- ", "+++ ", "similarity ", "\\ ")


def is_diff(finder: LineFinder) -> bool:
    """Whether hunks make up much of the text; a log may quote a small one."""
    hunks = finder.holding("\n@@ -|\n@@@ -")
    return bool(hunks) and 2 * len(_parse(finder.lines)[1]) < len(finder.lines)


class _File(NamedTuple):
    headers: list[int]
    is_generated: bool
    pieces: list[list[int]]
    """Each hunk's header and changed lines, a long hunk in several parts."""


def rank_diff(finder: LineFinder) -> Ranking:
    sizes = finder.sizes
    files, prose = _parse(finder.lines)
    ranking = Ranking(len(sizes))
    changes = _change_points(files, sizes)
    headers: dict[int, float] = {}
    spent = 0
    for file in files:
        own = _CHANGE + fading(spent)
        first_change = changes[file.pieces[0][0]] if file.pieces else own
        headers |= dict.fromkeys(file.headers, max(own, first_change))
        spent += sum(sizes[line] + MARKER_SIZE for line in file.headers)
    prose_spent = accumulate(sizes[line] for line in prose)
    around = {
        line: _CHANGE + 3 * fading(size) for line, size in zip(prose, prose_spent, strict=True)
    }
    ranking.add(N_("closeness to a change"), _closeness(len(sizes), sorted(changes)))
    ranking.lift(N_("file header"), headers, Reason.STRUCTURE)
    ranking.lift(N_("changed line or hunk header"), changes, Reason.STRUCTURE)
    ranking.lift(N_("text around the diff"), around, Reason.CONTEXT)
    if prose:
        lift_failures(ranking, [each for each in find_failures(finder) if each.head in around])
    return ranking


def _parse(lines: Sequence[str]) -> tuple[list[_File], list[int]]:
    """The files, and the lines that are no part of a diff, such as a commit's message."""
    files = [_File([], False, [])]
    prose = []
    in_hunk = in_header = False
    for index, line in enumerate(lines):
        is_git_header = line.startswith("diff ")
        is_pair = line.startswith("--- ") and "".join(lines[index + 1 : index + 2]).startswith(
            "+++ "
        )
        if is_git_header or (is_pair and not in_header):
            headers = [index] if is_git_header else [index, index + 1]
            files.append(_File(headers, bool(re.search(_GENERATED, line)), []))
            in_hunk, in_header = False, True
        elif line.startswith("@@"):
            files[-1].pieces.append([index])
            in_hunk, in_header = True, False
        elif in_hunk and line.startswith(("+", "-")):
            if len(files[-1].pieces[-1]) == _LONGEST_PIECE:
                files[-1].pieces.append([])
            files[-1].pieces[-1].append(index)
        elif not (in_hunk and line[:1] in " \\") and not line.startswith(_ROUTINE_HEADERS):
            in_hunk = False
            prose.append(index)
    return files, prose


def _change_points(files: Sequence[_File], sizes: Sequence[int]) -> dict[int, float]:
    """The files take turns: next comes a piece of the one of which least is shown."""
    turns = []
    for file in files:
        shown = 0
        for piece in file.pieces:
            size = sum(sizes[line] for line in piece)
            turns.append((file.is_generated, shown, piece, size))
            shown += size * (len(piece) > 1)
    points: dict[int, float] = {}
    spent = 0
    for is_generated, _shown, piece, size in sorted(turns):
        points |= dict.fromkeys(piece, _CHANGE + fading(spent) - 3 * is_generated)
        spent += size + MARKER_SIZE
    return points


def _closeness(count: int, changes: list[int]) -> list[float]:
    points = [_CONTEXT] * count
    for before, after in zip([-count, *changes], [*changes, 2 * count], strict=True):
        for line in range(max(before + 1, 0), min(after, count)):
            points[line] -= log2(min(line - before, after - line))
    return points
