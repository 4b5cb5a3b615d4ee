"""Line scores, built up from named parts so that each can be explained."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from math import log2

from slimtui.engines.focus.traits.failure_groups import FailureGroups
from slimtui.engines.focus.traits.line_kinds import LineKinds
from slimtui.engines.focus.traits.structure import Structure
from slimtui.engines.result import Reason
from slimtui.engines.text.failures import FailureList
from slimtui.i18n import N_

# All rankings share one scale, so that blocks of different kinds can compete.
ENVELOPE = 100.0
ESSENTIAL = 30.0
DISTINCT = 0.0
"""Every distinct failure scores this or more, and every repeat of one less."""

MARKER_SIZE = 30
"""About how many characters it costs to keep a line apart from the others."""
LONGEST_LIFTED = 400
"""A longer line, such as a payload, must not crowd out others merely for its place or form."""

REASONS = (Reason.SCORE, *(reason for reason in Reason if reason != Reason.SCORE))
SKIPPED = REASONS.index(Reason.NOISE)
_SKIPPED_SCORE = -6.0

_LONGEST_LIST = 6000

type Numbers = "list[float] | array[float]"
Points = Iterable[tuple[int, float]]


class Ranking:
    def __init__(self, count: int) -> None:
        self.scores: Numbers = []
        self.reasons = bytearray(count)
        """Each line's place in `REASONS`."""
        self.kinds = LineKinds(count)
        self.structure = Structure()
        self.failures = FailureGroups(FailureList(), ())
        self.is_file_text = False
        """Whether the agent may copy from the lines, so that they are shortened only if huge."""
        self._parts: list[tuple[str, array[int] | None, Sequence[float]]] = []

    def start_with(self, parts: Mapping[str, Sequence[float]], sums: Numbers) -> None:
        """Begin with the parts that every line has."""
        self.scores = sums
        self._parts += [(name, None, points) for name, points in parts.items()]

    def start_with_one(self, name: str, points: list[float]) -> None:
        self.start_with({name: compact(points)}, compact(points)[:])

    def add_some(self, name: str, points: Points) -> None:
        scores = self.scores
        lines, values = array("i"), array("f")
        for line, value in points:
            scores[line] += value
            lines.append(line)
            values.append(value)
        self._parts.append((name, lines, values))

    def lift(self, name: str, floors: Points, reason: Reason) -> None:
        """Bring lines up to their floors. The first reason given for a line stands."""
        scores, reasons, code = self.scores, self.reasons, REASONS.index(reason)
        lines, gains = array("i"), array("f")
        for line, floor in floors:
            if not reasons[line] or reasons[line] == SKIPPED:
                reasons[line] = code
            if (gain := floor - scores[line]) > 0:
                scores[line] += gain
                lines.append(line)
                gains.append(gain)
        self._parts.append((name, lines, gains))

    def cap(self, name: str, lines: Iterable[int], ceiling: float) -> None:
        """Bring lines below `ceiling`, keeping their order among themselves."""
        scores = self.scores
        high = (line for line in lines if scores[line] > ceiling - 0.01)
        self.add_some(
            name, ((i, ceiling - 0.01 / (1.01 + scores[i] - ceiling) - scores[i]) for i in high)
        )

    def skip(self, name: str, lines: Iterable[int]) -> None:
        """Leave lines out even where there is room, unless a later `lift` finds merit in them."""
        scores, reasons = self.scores, self.reasons
        skipped = array("i", lines)
        losses = array("f", [min(_SKIPPED_SCORE - scores[line], 0.0) for line in skipped])
        for line, loss in zip(skipped, losses, strict=True):
            scores[line] += loss
            reasons[line] = SKIPPED
        self._parts.append((name, skipped, losses))

    def parts(self, line: int) -> dict[str, float]:
        totals: dict[str, float] = {}
        for name, points in self._parts_by_line:
            value = points.get(line, 0.0) if isinstance(points, dict) else points[line]
            totals[name] = totals.get(name, 0.0) + value
        return totals

    @cached_property
    def _parts_by_line(self) -> list[tuple[str, Sequence[float] | dict[int, float]]]:
        return [
            (name, values if lines is None else _summed(lines, values))
            for name, lines, values in self._parts
        ]


def _summed(lines: Sequence[int], values: Sequence[float]) -> dict[int, float]:
    sums: dict[int, float] = {}
    for line, value in zip(lines, values, strict=True):
        sums[line] = sums.get(line, 0.0) + value
    return sums


def compact(points: list[float]) -> Numbers:
    """A list is quicker to use, but for a long text an array saves most of the memory."""
    return points if len(points) <= _LONGEST_LIST else array("f", points)


def zeros(count: int) -> Numbers:
    return [0.0] * count if count <= _LONGEST_LIST else array("f", bytes(4 * count))


def runs_towards(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Each run's first line and length. Far from `stop`, many lines may as well share a score."""
    while start < stop:
        length = (stop - start) // 64 + 1
        yield start, length
        start += length


def at(points: float, lines: Iterable[int]) -> Points:
    return zip(lines, repeat(points))


def fading(size: float) -> float:
    """The points of a line after `size` characters of its sort: 0, then less with each doubling.

    Sorts that fade alike share any budget evenly, and a lead of one point doubles a sort's share.
    """
    return -log2(1 + size / 400)


def in_turn(lines: Iterable[int], sizes: Sequence[int], top: float, pace: float = 1.0) -> Points:
    """Points that fade from `top` as `lines` use up room."""
    spent = 0
    for line in lines:
        yield line, top + pace * fading(spent)
        spent += min(sizes[line], LONGEST_LIFTED) + MARKER_SIZE


def lift_ends(ranking: Ranking, lines: Sequence[str], opening: int, closing: int) -> None:
    """Keep the first lines, where a header stands, and the last, where the verdict does."""
    near = range(len(lines))
    first = [line for line in near[:10] if lines[line].strip()][:opening]
    last = [line for line in near[:-11:-1] if lines[line].strip()][:closing]
    for name, chosen, reason in (
        (N_("opening line"), first, Reason.OPENING),
        (N_("closing line"), last, Reason.CLOSING),
    ):
        short = [line for line in chosen if len(lines[line]) < LONGEST_LIFTED]
        plain = [line for line in short if not ranking.failures.starts_at(line)]
        ranking.lift(name, at(ESSENTIAL - 2, plain), reason)
