"""Tell distinct failures from repeats, and rank them in that order."""

from collections import Counter
from collections.abc import Iterable, Sequence

from slimtui.engines.failures import Failure
from slimtui.engines.focus.ranking import DISTINCT, ESSENTIAL, MARKER_SIZE, Ranking, fading
from slimtui.engines.focus.similar import SimilarLines
from slimtui.engines.plain import LineFinder
from slimtui.engines.result import Reason
from slimtui.i18n import N_

_HEADS = 6.0
_REPEAT = -2.0
_TRACE_FADE = 0.04
"""What each line of a trace scores less than the line above it."""

_REPORTS = ("test", "traceback")
_MESSAGES = ("assertion", "exception")
_ALIKE_FAILURES = 12


class Failures:
    """A text's failures, sorted into those that say something new and those that do not."""

    def __init__(self, finder: LineFinder, found: Sequence[Failure], similar: SimilarLines) -> None:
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
            form = similar.skeletons[head], len(opening.split())
            forms[form] += 1
            is_alike = forms[form] > _ALIKE_FAILURES and head not in similar.rare
            sorts.append(self.alike if is_alike else self.distinct)
        previous = Failure("", -1, -1)
        for failure, sort in zip(found, reversed(sorts), strict=True):
            # A distinct test or trace is incomplete without its message, however usual that is.
            concludes = failure.head == previous.stop and failure.kind in _MESSAGES
            if concludes and previous.kind in _REPORTS and self.distinct[-1:] == [previous]:
                sort = self.distinct
            sort.append(failure)
            previous = failure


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
