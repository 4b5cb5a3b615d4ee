"""Rank data, search hits or a run that did not fail: both ends, an outline, and what stands out."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import log2

from slimtui.engines.focus.rankings.failure_order import order_failures
from slimtui.engines.focus.rankings.odd_lines import lift_odd_lines, odd_file_names
from slimtui.engines.focus.rankings.output import CUES, Signs
from slimtui.engines.focus.rankings.ranking import Ranking, at, in_turn, lift_ends, runs_towards
from slimtui.engines.focus.traits.columns import sample_of
from slimtui.engines.focus.traits.danger import removals
from slimtui.engines.focus.traits.line_kinds import Kind
from slimtui.engines.focus.traits.similar import SimilarLines
from slimtui.engines.focus.traits.structure import BLANK, FOLDER
from slimtui.engines.result import Reason
from slimtui.engines.text.failures import is_passing
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled
from slimtui.i18n import N_

_FAILURE = 12.0
_OUTLINE = -0.6
_MOST_HINTS = 12
_HIT = r"(?:[A-Za-z]:)?[^:\s]+(?=:\d+:)|(?:[A-Za-z]:)?[^:\s]*/[^:\s]+\.\w+(?=:[^:])"
_PATH = r"(?:[A-Za-z]:)?[^\s:]*[/\\][^\s:]*$"
_TITLE = rf"{FOLDER}|==> | *# \S+ (?:will|must) |(?:[A-Z]:)?[\w./\\@-]+\.\w+$"
_NAMES_AND_NUMBERS = r"`[^`]*`|'[^']*'|‘[^’]*’|\"[^\"]*\"|(?<!\S)[^\s\d/\\]*+\S++"
# A log ends with its news and data begins with its best; of other text, who knows.
_DISTANCE_WEIGHTS = {"log": (3, 1), "text": (1, 1)}


def rank_listing(ranking: Ranking, signs: Signs, kind: str) -> None:
    finder, failures, similar, indents = signs.finder, signs.failures, signs.similar, signs.indents
    warnings, working = signs.known["warning"], signs.known["working"]
    lines, sizes = finder.lines, finder.sizes
    ranking.start_with_one(N_("closeness to either end"), _closeness(finder.ends, kind))
    ranking.skip(N_("only shows progress"), (i for i in working if 2 <= i < len(lines) - 5))
    are_hits = _mostly(_HIT, lines)
    outline = _first_hits(ranking, lines) if are_hits else _outline(ranking, lines, indents)
    ranking.lift(N_("outline"), in_turn(outline, sizes, _OUTLINE, pace=0.1), Reason.STRUCTURE)
    if kind in _DISTANCE_WEIGHTS and not are_hits:
        hints = in_turn(_hints(finder, similar, ranking, warnings), sizes, -1.0, pace=0.5)
        ranking.lift(N_("sounds like trouble"), hints, Reason.SCORE)
    if not are_hits:
        steps = in_turn(removals(finder), sizes, 0.0, pace=0.3)
        ranking.lift(N_("removes or replaces something"), steps, Reason.SCORE)
    ranking.add_some(N_("failure"), at(_FAILURE, failures.all.lines()))
    order_failures(ranking, failures)
    lift_odd_lines(ranking, finder, similar)
    names = in_turn(odd_file_names(lines), sizes, 2.0)
    ranking.lift(N_("odd among like lines"), names, Reason.OUTLIER)
    lift_ends(ranking, lines, opening=2, closing=2)
    strangest = [] if working else similar.strangest(8)
    around = range(-4, 5) if similar.has_fields else range(-1, 2)
    nearby = {i + step: -1.5 - abs(step) / 10 for i in strangest for step in around}
    nearby |= {i: -1.0 for _, head, stop in islice(failures.distinct, 8) for i in (head - 1, stop)}
    inside = ((line, points) for line, points in nearby.items() if 0 <= line < len(lines))
    ranking.lift(N_("next to a line that matters"), inside, Reason.CONTEXT)


def _closeness(ends: Sequence[int], kind: str) -> list[float]:
    head, tail = _DISTANCE_WEIGHTS.get(kind, (1, 3))
    total = ends[-1]
    turn = bisect_left(ends, total * tail // (head + tail))
    points: list[float] = []
    for line, length in runs_towards(0, turn):
        points += [2 - 0.5 * log2(20 + head * ends[turn - 1 - line])] * length
    points.reverse()
    for line, length in runs_towards(turn, len(ends)):
        points += [2 - 0.5 * log2(20 + tail * (total - ends[line]))] * length
    return points


def _mostly(pattern: str, lines: Sequence[str]) -> bool:
    sample = sample_of(lines)
    return 2 * len(list(filter(compiled(pattern).match, sample))) > len(sample)


def _hints(
    finder: LineFinder, similar: SimilarLines, ranking: Ranking, warnings: Sequence[int]
) -> list[int]:
    """One warning of each wording, rarest first; then the last lines that sound bad."""
    lines = finder.lines
    wordings = defaultdict(list)
    for line in warnings:
        wordings[compiled(_NAMES_AND_NUMBERS).sub("", lines[line]).strip()].append(line)
    sounding = finder.holding(f"{CUES['alarm']}|{CUES['trouble']}|warn")
    unusual = {
        lines[line]: line
        for line in sounding
        if not similar.routine[line] and ranking.kinds.codes[line] != Kind.WARNING
    }
    latest = [line for line in sorted(unusual.values())[::-1] if not is_passing(lines[line])]
    return [alike[0] for alike in sorted(wordings.values(), key=len)] + latest[:_MOST_HINTS]


def _first_hits(ranking: Ranking, lines: Sequence[str]) -> Iterable[int]:
    """Which files match says more than a file's tenth match does."""
    codes = ranking.kinds.codes
    hits = [hit[0] if hit else "" for hit in map(compiled(_HIT).match, lines)]
    ranking.kinds.mark(Kind.HIT, (i for i, path in enumerate(hits) if path and not codes[i]))
    return _firsts(hits).values()


def _outline(ranking: Ranking, lines: Sequence[str], indents: bytes) -> Iterable[int]:
    """The folders of a listing, or the titles of its paragraphs."""
    if _mostly(_PATH, lines):
        ranking.kinds.mark(Kind.PATH, (line for line, text in enumerate(lines) if text))
        folders = _firsts(line[: max(line.rfind("/"), line.rfind("\\")) + 1] for line in lines)
        return _spread_over_tree(folders)
    if _mostly(r"[│| \xa0]*(?:[├└]──|[|`+\\]--)", lines):
        depths = [len(line) - len(line.lstrip("│|├└─`+\\- \xa0")) for line in lines]
        folders_at = [line for line in range(len(lines) - 1) if depths[line] < depths[line + 1]]
        return sorted(folders_at, key=depths.__getitem__)
    starts = (match.end() for match in re.finditer(b"%c+|^" % BLANK, indents))
    titles = [i for i in starts if i < len(lines) and compiled(_TITLE).match(lines[i].rstrip())]
    return titles if len(titles) > 2 else ()


def _firsts(names: Iterable[str]) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for line, name in enumerate(names):
        if name not in firsts:
            firsts[name] = line
    firsts.pop("", None)
    return firsts


def _spread_over_tree(folders: dict[str, int]) -> Iterator[int]:
    """First the folders that open a new branch near the root, so that no branch goes unseen."""
    seen: set[tuple[str, ...]] = set()
    branches = []
    for folder, line in folders.items():
        parts = tuple(re.split(r"[/\\]", folder))
        new = [parts[:depth] for depth in range(1, len(parts) + 1) if parts[:depth] not in seen]
        seen.update(new)
        branches.append((len(new[0]) if new else len(parts), line))
    return (line for _depth, line in sorted(branches))
