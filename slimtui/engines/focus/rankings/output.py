"""Rank a command's output, by weights fitted to logs in which people marked the failure.

A line scores for its place, its form and its own marks. A mark also pulls up the lines after it
and before it, less with each line, which is why whole regions survive.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, count, filterfalse, islice
from math import log2
from operator import add

from slimtui.engines.focus.rankings import weights
from slimtui.engines.focus.rankings.failure_order import Failures, order_failures
from slimtui.engines.focus.rankings.odd_lines import lift_odd_lines
from slimtui.engines.focus.rankings.ranking import (
    DISTINCT,
    Ranking,
    compact,
    lift_ends,
    runs_towards,
    zeros,
)
from slimtui.engines.focus.traits.line_kinds import Kind
from slimtui.engines.focus.traits.similar import SimilarLines
from slimtui.engines.focus.traits.steps import FailedStep
from slimtui.engines.focus.traits.structure import BLANK, indents_of
from slimtui.i18n import N_

FADE = 0.93
"""The share of a mark's pull that is left one line further on."""

_FEW_FAILURES = 12
_CONTEXT = 2
_CLOSING = 5
_WINDOW = 8192
# The words of toolchains and CI services, never those of one project.
CUES = {
    "alarm": " error| fail|\nerror|\nfail|exception|fatal",
    "comparison": "assert|expected|actual|mismatch|differ|should ",
    "trouble": "cannot |can't |could not |couldn't |unable to|does not |did not |invalid|unknown "
    "|undefined|wrong|missing|not found|denied|timed out|must ",
    "job": "\nComplete job name: ",
    "totals": " passed,| failed,| tests,| examples,|tests run",
}
_CLASSES = bytes.maketrans(b"abcdefghijklmnopqrstuvwxyz123456789", b"a" * 26 + b"0" * 9)
_LOCATIONS = ".a:0|.aa:0|.aaa:0|.aaaa:0"

type Marks = Mapping[str, Sequence[int]]


class Signs:
    """What the weights are applied to."""

    def __init__(self, failures: Failures, similar: SimilarLines, known: Marks) -> None:
        """`known` has the marks that were found already."""
        self.finder, self.steps = failures.finder, failures.steps
        self.failures, self.similar, self.known = failures, similar, known
        self.indents = indents_of(self.finder.lines)

    @cached_property
    def located(self) -> Sequence[int]:
        """The lines that name a place in a file, such as `cart.py:12`."""
        return self.finder.holding(_LOCATIONS, self.finder.folded.translate(_CLASSES))

    def marks(self) -> Iterator[tuple[str, Iterable[int]]]:
        """For each thing that only some lines have, those lines."""
        finder, failures, step = self.finder, self.failures, self.steps[0]
        yield from self.known.items()
        working = bytearray(len(finder.lines))
        for line in self.known["working"]:
            working[line] = True
        for name, phrases in CUES.items():
            yield name, filterfalse(working.__getitem__, finder.holding(phrases))
        yield "location", self.located
        found = failures.all
        yield "exit", (head for kind, head, _stop in found if kind == "exit")
        yield "test", (head for kind, head, _stop in found if kind in ("test", "assertion"))
        heads = found.heads
        in_step = heads[bisect_left(heads, step.start) : bisect_left(heads, step.stop)]
        yield "failure", heads
        yield "one of few failures", in_step if len(in_step) <= _FEW_FAILURES else []
        yield "failing command", [step.start] * step.has_command
        yield "failure of that command", in_step
        yield "first failure of that command", in_step[:1]
        reports = (range(head, stop) for _, head, stop in failures.distinct if head >= step.start)
        yield "first report of that command", next((x for x in reports if len(x) > 2), ())
        yield "trace", (line for _, head, stop in found for line in range(head + 1, stop))

    # The next two are linear in `weight`, which is how the fitting script takes them apart.

    def place_points(self, weight: Mapping[str, float]) -> list[float]:
        ends = self.finder.ends
        points: list[float] = []
        for start, stop, name in _regions(self.steps, len(ends)):
            base = weight["base"] + weight[name]
            if "failed" not in name:
                points += [base] * (stop - start)
                continue
            slope, total = weight["distance from the step's end"], ends[stop - 1] + 200
            for first, lines in runs_towards(start, stop):
                points += [base + slope * (log2(total - ends[first]) - 12)] * lines
        return points

    def form_points(self, weight: Mapping[str, float]) -> list[float]:
        lines, sizes, counts = self.finder.lines, self.finder.sizes, self.similar.form_counts
        by_size = {size: weight["length"] * (log2(size + 20) - 6) for size in set(sizes)}
        by_count = {count: weight["common form"] * log2(count) / 2 for count in set(counts)}
        again = weight["said again later"]
        by_indent = [again] + [again + weight["indented"]] * (BLANK - 1) + [again + weight["blank"]]
        points = [
            by_size[size] + by_count[count] + by_indent[indent]
            for size, count, indent in zip(sizes, counts, self.indents, strict=True)
        ]
        for start in range(0, len(lines), _WINDOW):
            for last in dict(zip(lines[start : start + _WINDOW], count(start))).values():
                points[last] -= again
        return points


def _regions(steps: Sequence[FailedStep], lines: int) -> Iterator[tuple[int, int, str]]:
    reached = 0
    for number, step in enumerate(steps):
        yield reached, step.start, "before a step" if number else "before the first step"
        yield step.start, step.stop, "later failed step" if number else "first failed step"
        reached = step.stop
    yield reached, lines, "after the last step"


def rank_output(ranking: Ranking, signs: Signs) -> None:
    finder, failures, similar = signs.finder, signs.failures, signs.similar
    _add_weighted_signs(ranking, signs)
    size = len(finder.lines)
    near = bytearray(size + _CONTEXT)
    for _kind, head, stop in failures.all:
        start = max(head - _CONTEXT, 0)
        near[start : stop + _CONTEXT] = b"\1" * (stop + _CONTEXT - start)
    working = chain(signs.known["working"], _under_passing_tests(ranking, signs))
    ranking.skip(N_("only shows progress"), (line for line in working if not near[line]))
    order_failures(ranking, failures)
    if similar.routine_share:
        routine = array("i", compress(range(size), similar.routine))
        plain = (line for line in routine if not near[line] or failures.groups.around(line) is None)
        ranking.cap(N_("one of many like lines"), plain, DISTINCT - 0.02)
        # A table's rows were asked for. In a CI log, what failed the job may not have been found.
        if failures.groups.count and not (signs.steps[0].has_command or similar.is_table):
            # A linter's lines are all alike too, but each tells of another place.
            for line in (*signs.known["warning"], *signs.located):
                near[line] = near[line] or "_test.go:" not in finder.lines[line]
            far = (line for line in routine if not near[line] and line < size - _CLOSING)
            ranking.skip(N_("one of many like lines"), far)
    lift_odd_lines(ranking, finder, similar)
    lift_ends(ranking, finder.lines, opening=int(similar.routine_share > 0.5), closing=1)


def _under_passing_tests(ranking: Ranking, signs: Signs) -> Iterator[int]:
    """What a runner indents under a test that passed, such as its duration."""
    codes, indents = ranking.kinds.codes, signs.indents
    for test in signs.known["working"]:
        if codes[test] == Kind.PASSING:
            for line in range(test + 1, len(indents)):
                if codes[line] or not indents[test] < indents[line] < BLANK:
                    break
                yield line


def _add_weighted_signs(ranking: Ranking, signs: Signs) -> None:
    size = len(signs.finder.lines)
    own, ahead, behind = (zeros(size) for _ in range(3))
    for name, marked in signs.marks():
        points, after, before = weights.MARKS.get(name, (0.0, 0.0, 0.0))
        for line in marked:
            own[line] += points
            ahead[line] += after
            behind[line] += before
    parts = {
        N_("place in the failed step"): compact(signs.place_points(weights.MEASURES)),
        N_("short, new lines count more"): compact(signs.form_points(weights.MEASURES)),
        N_("follows a sign of failure"): compact(_spread(ahead)),
        N_("leads up to a sign of failure"): compact(_spread(reversed(behind)))[::-1],
    }
    del ahead, behind
    sums = compact([a + b + c + d for a, b, c, d in zip(*parts.values(), strict=True)])
    # A line kept without a neighbour costs a marker too, so it scores no more than they do.
    # A blank line is worth only as much as the lesser of them.
    lone = zeros(size)
    for blank in re.finditer(b"%c" % BLANK, signs.indents[1:-1]):
        line = blank.end()
        lone[line] = min(sums[line - 1] - sums[line], sums[line + 1] - sums[line], 0.0)
        sums[line] += lone[line]
    for line, before, score, after in zip(
        count(1), sums, islice(sums, 1, None), islice(sums, 2, None)
    ):
        if before < score > after and not own[line]:
            lone[line] = (before if before > after else after) - score
            sums[line] += lone[line]
    parts |= {N_("would need a marker of its own"): lone, N_("its own words"): own}
    ranking.start_with(parts, compact(list(map(add, sums, own))))


def _spread(pulls: Iterable[float]) -> list[float]:
    """For each line, the strongest pull that reaches it from itself or an earlier line."""
    level, fade = 0.0, FADE
    return [level := pull if pull > (faded := level * fade) else faded for pull in pulls]
