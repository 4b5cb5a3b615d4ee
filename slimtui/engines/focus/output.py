"""Rank a command's output, by weights fitted to logs in which people marked the failure.

A line scores for its place, its form and its own marks. A mark also pulls up the lines after it
and before it, less with each line, which is why whole regions survive.
"""

from collections.abc import Container, Mapping, Sequence
from itertools import compress, count
from math import log2

from slimtui.engines.focus import weights
from slimtui.engines.focus.ranking import DISTINCT, Ranking, lift_ends, lift_odd_lines
from slimtui.engines.focus.repeats import Failures, lines_of, order_failures
from slimtui.engines.focus.similar import SimilarLines
from slimtui.engines.plain import LineFinder
from slimtui.i18n import N_

FADE = 0.9
"""The share of a mark's pull that is left one line further on."""

_FEW_FAILURES = 12
# The words of toolchains and CI services, never those of one project.
CUES = {
    "trouble": " error| fail|exception|assert|expected|cannot|can't|could not|couldn't|unable to"
    "|does not|did not|invalid|illegal|unknown |undefined|unsupported|incorrect|wrong|missing"
    "|not found|unavailable|denied|refused|timed out|must |mismatch",
    "warning": "warning|warn |警告",
    "location": ".py:|.js:|.ts:|.tsx:|.rb:|.go:|.rs:|.c:|.h:|.cpp:|.hpp:|.java:|.kt:|.scala:|.php:"
    "|.swift:|.cs:|.ex:|.exs:|.hs:|.md:|, line | at line | on line |^\n|^~",
    "command": "\n$ |\n##[group]Run ",
    "job": "\nComplete job name: ",
    "annotation": "\n##[error]",
    "cleanup": "\nPost job cleanup|\n[command]",
    "totals": " passed,| passed in| failed,| tests,| examples,|tests run|\ntests:|test result:",
}


def rank_output(
    finder: LineFinder, failures: Failures, similar: SimilarLines, red: Sequence[int]
) -> Ranking:
    lines = finder.lines
    own: dict[int, float] = {}
    ahead, behind = [0.0] * len(lines), [0.0] * len(lines)
    for name, marked in marks(finder, failures, red).items():
        points, after, before = weights.MARKS.get(name, (0.0, 0.0, 0.0))
        for line in marked:
            own[line] = own.get(line, 0.0) + points
            ahead[line] += after
            behind[line] += before
    ranking = Ranking(len(lines))
    ranking.add(N_("closeness to the end"), place_points(finder, weights.MEASURES))
    ranking.add(N_("brevity and novelty"), form_points(finder, similar, weights.MEASURES))
    ranking.add(N_("follows a sign of failure"), _spread(ahead))
    ranking.add(N_("leads up to a sign of failure"), _spread(behind[::-1])[::-1])
    ranking.add_some(N_("stands alone"), _scrap_points(ranking.scores, own))
    ranking.add_some(N_("its own words"), own)
    order_failures(ranking, failures)
    if similar.routine_share:
        failing = set(lines_of(failures.all))
        routine = [
            line for line in compress(range(len(lines)), similar.routine) if line not in failing
        ]
        ranking.cap(N_("one of many like lines"), routine, DISTINCT - 0.02)
    lift_odd_lines(ranking, lines, similar)
    lift_ends(ranking, lines, opening=int(similar.routine_share > 0.5), closing=1)
    return ranking


def marks(finder: LineFinder, failures: Failures, red: Sequence[int]) -> dict[str, Sequence[int]]:
    """For each thing that only some lines have, those lines."""
    cues = {name: finder.holding(phrases) for name, phrases in CUES.items()}
    kinds: dict[str, list[int]] = {}
    for kind, head, _stop in failures.all:
        kinds.setdefault(f"{kind} failure", []).append(head)
    heads = [failure.head for failure in failures.all]
    exits = kinds.get("exit failure", [])
    ending = min(cues["annotation"] or exits or [len(finder.lines)])
    command = max((line for line in cues["command"] if line < ending), default=-1)
    in_step = [head for head in heads if command < head <= ending]
    return {
        **cues,
        **kinds,
        "failure": heads,
        "first failure": heads[:1],
        "one of few failures": heads if len(heads) <= _FEW_FAILURES else [],
        "failing command": [command] * (command >= 0),
        "failure of that command": in_step,
        "first failure of that command": in_step[:1],
        "first exit": exits[:1],
        "last exit": exits[-1:],
        "trace": [line for _, head, stop in failures.all for line in range(head + 1, stop)],
        "repeat": lines_of(failures.repeats),
        "red": red,
    }


# The next two are linear in `weight`, which is how the fitting script takes them apart.


def place_points(finder: LineFinder, weight: Mapping[str, float]) -> list[float]:
    total, slope = finder.ends[-1] + 200, weight["distance from the end"]
    base = weight["base"] - 12 * slope
    return [base + slope * log2(total - end) for end in finder.ends]


def form_points(
    finder: LineFinder, similar: SimilarLines, weight: Mapping[str, float]
) -> list[float]:
    lines = finder.lines
    by_size = {size: weight["length"] * (log2(size + 20) - 6) for size in set(finder.sizes)}
    by_skeleton = {
        skeleton: weight["common form"] * log2(count) / 2
        for skeleton, count in similar.skeleton_counts.items()
    }
    indented, again = weight["indented"], weight["said again later"]
    points = [
        by_size[size] + by_skeleton[skeleton] + (again + indented if line[:1] in " \t" else again)
        for line, size, skeleton in zip(lines, finder.sizes, similar.skeletons, strict=True)
    ]
    for last in dict(zip(lines, range(len(lines)), strict=True)).values():
        points[last] -= again
    return points


def _spread(pulls: list[float]) -> list[float]:
    """For each line, the strongest pull that reaches it from itself or an earlier line."""
    level = 0.0
    return [level := pull if pull > level * FADE else level * FADE for pull in pulls]


def _scrap_points(scores: Sequence[float], marked: Container[int]) -> dict[int, float]:
    """A line kept without a neighbour costs a marker too, so it scores no more than they do."""
    return {
        line: (before if before > after else after) - score
        for line, before, score, after in zip(count(1), scores, scores[1:], scores[2:])
        if before < score > after and line not in marked
    }
