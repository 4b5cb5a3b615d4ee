"""Line scores, built up from named parts so that each can be explained."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import log2
from operator import add

from slimtui.engines.failures import Failure
from slimtui.engines.focus.likeness import Likeness
from slimtui.engines.plain import LineFinder
from slimtui.engines.result import Reason
from slimtui.i18n import N_

# All rankings share one scale, so that blocks of different kinds can compete.
ENVELOPE = 100.0
ESSENTIAL = 30.0
DISTINCT = 0.0
"""Every distinct failure scores this or more, and every repeat of one less."""

MARKER_SIZE = 30
"""About how many characters it costs to keep a line apart from the others."""

_HEADS = 6.0
_REPEAT = -2.0
_TRACE_FADE = 0.04
"""What each line of a trace scores less than the line above it."""

_REPORTS = ("test", "traceback")
_MESSAGES = ("assertion", "exception")
_ALIKE_FAILURES = 12
_FEW_ODD_LINES = 16


class Ranking:
    def __init__(self, count: int) -> None:
        self.scores = [0.0] * count
        self.reasons: dict[int, Reason] = {}
        self.failures: Sequence[Failure] = ()
        self.verbatim = False
        """Whether the lines are a file's, which must go out exactly as they are."""
        self._parts: list[tuple[str, Sequence[float] | Mapping[int, float]]] = []

    def add(self, name: str, points: Sequence[float]) -> None:
        """Add a part that every line has."""
        self.scores = list(map(add, self.scores, points)) if self._parts else list(points)
        self._parts.append((name, points))

    def add_some(self, name: str, points: Mapping[int, float]) -> None:
        scores = self.scores
        for line, value in points.items():
            scores[line] += value
        self._parts.append((name, points))

    def lift(self, name: str, floors: Mapping[int, float], reason: Reason) -> None:
        """Bring lines up to their floors. The first reason given for a line stands."""
        scores = self.scores
        self.add_some(name, {i: low - scores[i] for i, low in floors.items() if low > scores[i]})
        self.reasons = dict.fromkeys(floors, reason) | self.reasons

    def cap(self, name: str, lines: Iterable[int], ceiling: float) -> None:
        """Bring lines below `ceiling`, keeping their order among themselves."""
        scores = self.scores
        high = [line for line in lines if scores[line] > ceiling - 0.01]
        self.add_some(
            name, {i: ceiling - 0.01 / (1.01 + scores[i] - ceiling) - scores[i] for i in high}
        )

    def parts(self, line: int) -> dict[str, float]:
        totals: dict[str, float] = {}
        for name, points in self._parts:
            value = points.get(line, 0.0) if isinstance(points, Mapping) else points[line]
            totals[name] = totals.get(name, 0.0) + value
        return totals


class Failures:
    """A text's failures, sorted into those that say something new and those that do not."""

    def __init__(self, finder: LineFinder, found: Sequence[Failure], likeness: Likeness) -> None:
        self.all = found
        self.sizes = finder.sizes
        lines = finder.lines
        self.distinct: list[Failure] = []
        self.alike: list[Failure] = []
        """In new words, but in a form that many distinct failures have already."""
        self.repeats: list[Failure] = []
        """In the words of a later one, but for its numbers."""
        seen: set[bytes] = set()
        forms: Counter[tuple[bytes, int]] = Counter()
        sorts = []
        for _kind, head, stop in reversed(found):
            opening = "\n".join(lines[head : min(stop, head + 8)])
            wording = opening.encode("utf-8", "surrogatepass").translate(None, b"0123456789")
            if wording in seen:
                sorts.append(self.repeats)
                continue
            seen.add(wording)
            form = likeness.skeletons[head], len(opening.split())
            forms[form] += 1
            is_alike = forms[form] > _ALIKE_FAILURES and head not in likeness.rare
            sorts.append(self.alike if is_alike else self.distinct)
        previous = Failure("", -1, -1)
        for failure, sort in zip(found, reversed(sorts), strict=True):
            # A distinct test or trace is incomplete without its message, however usual that is.
            concludes = failure.head == previous.stop and failure.kind in _MESSAGES
            if concludes and previous.kind in _REPORTS and self.distinct[-1:] == [previous]:
                sort = self.distinct
            sort.append(failure)
            previous = failure


def fading(size: float) -> float:
    """The points of a line after `size` characters of its sort: 0, then less with each doubling.

    Sorts that fade alike share any budget evenly, and a lead of one point doubles a sort's share.
    """
    return -log2(1 + size / 400)


def lines_of(failures: Iterable[Failure]) -> list[int]:
    return [line for _kind, head, stop in failures for line in range(head, stop)]


def order_failures(ranking: Ranking, failures: Failures) -> None:
    """Put each distinct failure, with its trace, ahead of any repeat."""
    ranking.failures = failures.all
    scores = ranking.scores
    floors = {
        line: max(scores[head], DISTINCT + 0.5) - _TRACE_FADE * (line - head)
        for _kind, head, stop in (*failures.distinct, *failures.alike)
        for line in range(head, stop)
    }
    # The failures' own lines get a share of any budget before the lines around them.
    spent = 0
    for head in sorted((each.head for each in failures.distinct), key=scores.__getitem__)[::-1]:
        floors[head] = max(floors[head], _HEADS + fading(spent))
        spent += failures.sizes[head] + MARKER_SIZE
    ranking.lift(N_("distinct failure"), floors, Reason.FAILURE)
    ranking.cap(N_("one of many like failures"), lines_of(failures.alike), DISTINCT + 0.02)
    repeats = lines_of(failures.repeats)
    ranking.lift(N_("repeats a failure"), dict.fromkeys(repeats, _REPEAT), Reason.FAILURE)
    ranking.cap(N_("repeats a failure"), repeats, DISTINCT)


def lift_failures(ranking: Ranking, failures: Sequence[Failure]) -> None:
    """Put first the few failures that came with a file or a diff."""
    ranking.failures = failures
    ranking.lift(N_("failure"), dict.fromkeys(lines_of(failures), ESSENTIAL - 4), Reason.FAILURE)


def lift_odd_lines(ranking: Ranking, lines: Sequence[str], likeness: Likeness) -> None:
    """In a text of like lines, the few that differ are what a reader looks for."""
    name = N_("odd among like lines")
    strangest = likeness.strangest(_FEW_ODD_LINES // 2)
    ranking.lift(name, dict.fromkeys(strangest, DISTINCT - 0.015), Reason.OUTLIER)
    if likeness.routine_share < 0.75:
        return
    odd = [
        line for line, family in enumerate(likeness.families) if not family and lines[line].strip()
    ]
    if len(odd) > _FEW_ODD_LINES:
        odd = strangest
    repeats = {
        failure.head for failure in ranking.failures if ranking.scores[failure.head] < DISTINCT
    }
    floors = {line: ESSENTIAL - 1 for line in odd if line not in repeats}
    ranking.lift(name, floors, Reason.OUTLIER)


def lift_ends(ranking: Ranking, lines: Sequence[str], opening: int, closing: int) -> None:
    """Keep the first lines, where a header stands, and the last, where the verdict does."""
    near = range(len(lines))
    first = [line for line in near[:10] if lines[line].strip()][:opening]
    last = [line for line in near[:-11:-1] if lines[line].strip()][:closing]
    failing = {failure.head for failure in ranking.failures}
    for name, chosen, reason in (
        (N_("opening line"), first, Reason.OPENING),
        (N_("closing line"), last, Reason.CLOSING),
    ):
        floors = {
            line: ESSENTIAL - 2 for line in chosen if line not in failing and len(lines[line]) < 300
        }
        ranking.lift(name, floors, reason)
