"""Rank a diff or a git log: the outline of commits and files, then whole hunks, then context."""

import re
from array import array
from collections.abc import Iterator, Sequence
from math import log2
from typing import NamedTuple

from slimtui.engines.focus.rankings.failure_order import lift_failures
from slimtui.engines.focus.rankings.ranking import MARKER_SIZE, Points, Ranking, fading, in_turn
from slimtui.engines.focus.traits.danger import added_secrets, dangers
from slimtui.engines.focus.traits.line_kinds import Kind
from slimtui.engines.focus.traits.structure import Sections
from slimtui.engines.result import Reason
from slimtui.engines.text.failures import FailureList, find_failures
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled
from slimtui.i18n import N_

_DANGER = 16.0
_OUTLINE = 13.0
_CHANGE = 10.0
_CONTEXT = -3.0
_LONGEST_PIECE = 30
_MANY_FILES = 40
_COMMIT = r"(?:commit|From) [0-9a-f]{7,64}\b|changeset: +\d+:|r\d+ \| "
_SHORT_COMMIT = r"[0-9a-f]{7,40} \S"
_COMMIT_INITIALS = "Fr0123456789abcdef"
_COMMIT_FIELD = r"(?!summary:)(?:\w+: +(?!\[PATCH)\S|\s*$)"
_GENERATED = r"(?:\.lock|lock\.(?:json|yaml)|go\.sum|\.min\.\w+|\.snap|\.map|\.svg)\b"
_ROUTINE_HEADERS = ("index ", "--- ", "+++ ", "similarity ", "\\ ", "=====")


class _File(NamedTuple):
    is_generated: bool
    pieces: list[array[int]]
    """Each hunk's header and changed lines, a long hunk in several parts."""


class _Diff:
    def __init__(self, lines: Sequence[str]) -> None:
        self.files = [_File(False, [])]
        self.commits: list[int] = []
        self.headers: list[int] = []
        self.hunks: list[int] = []
        self.prose = array("i")
        """The lines that are no part of a diff, such as a commit's message."""
        self.parents: dict[int, Sequence[int]] = {}
        self._parse(lines)
        if len(self.headers) > _MANY_FILES:
            self._shorten_headers(lines)

    def _shorten_headers(self, lines: Sequence[str]) -> None:
        """Let `+++ b/path` head a file: it is half as long, and no marker parts it from a hunk."""
        moved = {
            header: header + 3
            for header in self.headers
            if _starts_with(lines, header + 3, "+++ b/") and lines[header + 1].startswith("index ")
        }
        self.headers = [moved.get(header, header) for header in self.headers]
        self.parents = {
            moved.get(line, line): [moved.get(need, need) for need in needs]
            for line, needs in self.parents.items()
        }

    def _parse(self, lines: Sequence[str]) -> None:
        in_hunk = in_header = False
        commit: Sequence[int] = ()
        file: Sequence[int] = ()
        pieces = self.files[0].pieces
        for index, line in enumerate(lines):
            first = line[:1]
            if first in " \\" and (in_hunk or first != "\\"):
                if not in_hunk:
                    self.prose.append(index)
                continue
            is_pair = first == "-" and line[:4] == "--- " and _starts_with(lines, index + 1, "+++ ")
            if in_hunk and first in "+-" and not is_pair:
                if len(pieces[-1]) == _LONGEST_PIECE:
                    pieces.append(array("i"))
                pieces[-1].append(index)
            elif line.startswith(("diff ", "Index: ")) or (is_pair and not in_header):
                header = index + is_pair
                self.files.append(_File(bool(re.search(_GENERATED, line)), pieces := []))
                self.headers.append(header)
                self.parents[header] = [*commit, index] if is_pair else commit
                file, in_hunk, in_header = [header], False, True
            elif line.startswith("@@"):
                pieces.append(array("i", [index]))
                self.hunks.append(index)
                self.parents[index] = file
                in_hunk, in_header = True, False
            elif first in _COMMIT_INITIALS and _starts_commit(lines, index):
                self.commits.append(index)
                self.parents[index] = file = ()
                commit, in_hunk = [index], False
            elif not line.startswith(_ROUTINE_HEADERS):
                if in_hunk:
                    self.parents[index] = ()
                in_hunk = False
                self.prose.append(index)


def _starts_with(lines: Sequence[str], index: int, opening: str) -> bool:
    return index < len(lines) and lines[index].startswith(opening)


def _starts_commit(lines: Sequence[str], index: int) -> bool:
    if compiled(_COMMIT).match(lines[index]):
        return True
    is_above_diff = _starts_with(lines, index + 1, "diff ")
    return is_above_diff and bool(compiled(_SHORT_COMMIT).match(lines[index]))


def rank_diff(finder: LineFinder, is_sure: bool) -> Ranking | None:
    """None unless hunks or commits make up much of the text; a log may quote a small diff."""
    lines, sizes = finder.lines, finder.sizes
    diff = _Diff(lines)
    if not is_sure and 2 * len(diff.prose) >= len(lines):
        return None
    ranking = Ranking(len(lines))
    ranking.is_file_text = True
    ranking.structure = Sections(diff.parents)
    for kind, found in (
        (Kind.COMMIT, diff.commits),
        (Kind.FILE, diff.headers),
        (Kind.HUNK, diff.hunks),
    ):
        ranking.kinds.mark(kind, found)
    changes = (line for file in diff.files for piece in file.pieces for line in piece)
    ranking.start_with_one(N_("closeness to a change"), _closeness(len(lines), array("i", changes)))
    prose = set(diff.prose)
    alarming = [line for line in dangers(finder) if line in prose or _is_risky(lines[line])]
    risks = in_turn(added_secrets(finder) if diff.hunks else (), sizes, _DANGER)
    ranking.lift(N_("adds what looks like a credential"), risks, Reason.SCORE)
    ranking.lift(N_("warns of a loss or a break"), in_turn(alarming, sizes, _DANGER), Reason.SCORE)
    subjects = list(_subjects(lines, diff.commits))
    # Without files, a commit says nothing until its subject is there.
    outline = [*diff.commits, *diff.headers, *subjects] if diff.headers else subjects
    ranking.lift(N_("outline"), in_turn(outline, sizes, _OUTLINE, pace=0.1), Reason.STRUCTURE)
    ranking.lift(
        N_("changed line or hunk header"), _change_points(diff.files, sizes), Reason.STRUCTURE
    )
    ranking.lift(N_("text around the diff"), _prose_points(diff.prose, sizes), Reason.CONTEXT)
    if len(prose) > len(diff.headers) and not diff.commits:
        failures = FailureList()
        for sort, head, stop in find_failures(finder):
            if head in prose:
                failures.append(sort, head, stop)
        lift_failures(ranking, finder, failures)
    return ranking


def _is_risky(line: str) -> bool:
    """Source speaks of breaks and losses all the time. This is an added line that makes one."""
    return line[:1] == "+" and bool(re.search(r"BREAKING|(?i:drop |truncate )", line))


def _subjects(lines: Sequence[str], commits: Sequence[int]) -> Iterator[int]:
    for commit in commits:
        below = range(commit + 1, min(commit + 10, len(lines)))
        yield next((i for i in below if not compiled(_COMMIT_FIELD).match(lines[i])), commit)


def _prose_points(prose: Sequence[int], sizes: Sequence[int]) -> Points:
    spent = 0
    for line in prose:
        spent += sizes[line]
        if (points := _CHANGE + 3 * fading(spent)) < 3 * _CONTEXT:
            return
        yield line, points


def _change_points(files: Sequence[_File], sizes: Sequence[int]) -> Points:
    """The files take turns: next comes a piece of the one of which least is shown."""
    turns = []
    for file in files:
        shown = 0
        for piece in file.pieces:
            size = sum(map(sizes.__getitem__, piece))
            turns.append((file.is_generated, shown, piece, size))
            shown += size * (len(piece) > 1)
    spent = 0
    for is_generated, _shown, piece, size in sorted(turns):
        points = _CHANGE + fading(spent) - 3 * is_generated
        yield from ((line, points) for line in piece)
        spent += size + MARKER_SIZE


def _closeness(count: int, changes: Sequence[int]) -> list[float]:
    points = [_CONTEXT] * count
    if not changes:
        return points
    before = -count
    for after in (*changes, 2 * count):
        if after > before + 1:
            for line in range(max(before + 1, 0), min(after, count)):
                points[line] -= log2(min(line - before, after - line))
        before = after
    return points
