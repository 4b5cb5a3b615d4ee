"""Rank a command's output, by weights fitted to logs whose failures people have marked."""

from collections.abc import Sequence
from math import log2

from slimtui.engines.failures import Failure
from slimtui.engines.focus.likeness import Likeness
from slimtui.engines.focus.ranking import Ranking, lift_ends, lift_odd_lines, order_failures
from slimtui.engines.plain import LineFinder


def rank_output(
    finder: LineFinder, failures: Sequence[Failure], likeness: Likeness, raw: str
) -> Ranking:
    lines = finder.lines
    ranking = Ranking(len(lines))
    total = finder.ends[-1]
    ranking.add("closeness to the end", [2 - 0.5 * log2(20 + total - end) for end in finder.ends])
    near = {
        i: 2.0
        for _, head, stop in failures
        for i in range(max(0, head - 2), min(len(lines), stop + 5))
    }
    ranking.add_some(
        "failure", near | {i: 6.0 for _, head, stop in failures for i in range(head, stop)}
    )
    order_failures(ranking, lines, failures, likeness)
    lift_odd_lines(ranking, lines, likeness)
    lift_ends(ranking, lines, opening=0 if failures else 2, closing=1)
    return ranking
