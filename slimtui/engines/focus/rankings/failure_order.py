"""Rank failures: each message before any trace, and each distinct failure before any repeat."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice

from slimtui.engines.focus.rankings.floods import skip_floods
from slimtui.engines.focus.rankings.ranking import DISTINCT, ESSENTIAL, Ranking, at, in_turn
from slimtui.engines.focus.traits.failure_groups import FailureGroups
from slimtui.engines.focus.traits.line_kinds import Kind
from slimtui.engines.focus.traits.similar import skeleton_of
from slimtui.engines.focus.traits.steps import failed_steps
from slimtui.engines.result import Reason
from slimtui.engines.text.failure_rules import FRAMEWORK
from slimtui.engines.text.failures import FailureList, is_frame
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled, without_digits
from slimtui.i18n import N_

_HEADS = 6.0
_LONG_TRACE = 12
_DEEP_FRAME = 20
_FIRST_MESSAGES = 12
_FLOOD = 40
_LIBRARY_SOURCE = 1.0
_REPEAT = -2.0
_TRACE_FADE = 0.04
"""What each line of a trace scores less than the line above it."""

_REPORTS = ("test", "traceback")
_MESSAGES = ("assertion", "exception")
_ALIKE_FAILURES = 12
_MOST_PLACES = 60
_COMPILED_PLACE = r"(?<![\w(-])[\w-]+\.[A-Za-z]{1,5}(?::\[?|\()\d+(?:[:,]\d+)?"
_PYTEST_PLACE = r"\S+\.py:\d+:"
_LIBRARY = r"site-packages|dist-packages|[/\\][Ll]ib[/\\](?:python|\w+[/\\.])"


class Failures:
    """A text's failures, sorted into those that say something new and those that do not."""

    def __init__(self, finder: LineFinder, found: FailureList, rare: Container[int]) -> None:
        self.all = found
        self.finder = finder
        self.groups = FailureGroups(found, finder.lines)
        self.steps = failed_steps(finder, found)
        self.distinct = FailureList()
        self.alike = FailureList()
        """In new words, but in a form that many distinct failures have already."""
        self.repeats = FailureList()
        """In the words of another, but for its numbers."""
        self.equals: dict[int, array[int]] = {}
        """By the place in `all` of a failure that is repeated, the places of it and its repeats."""
        self.rare = rare
        last_kind, last_stop, last_sort = "", -1, self.repeats
        for (kind, head, stop), sort in zip(found, self._sorts(rare), strict=True):
            # A distinct test or trace is incomplete without its message, however usual that is.
            concludes = head == last_stop and kind in _MESSAGES and last_kind in _REPORTS
            if concludes and last_sort is self.distinct:
                sort = self.distinct
            sort.append(kind, head, stop)
            last_kind, last_stop, last_sort = kind, stop, sort

    def compiler_errors(self) -> list[range]:
        """Those at different places, however alike their words are. New words come first."""
        lines, by_words = self.finder.lines, chain(self.distinct, self.alike, self.repeats)
        errors: dict[str, range] = {}
        for kind, head, stop in islice(by_words, 20 * _MOST_PLACES):
            if kind == "error" and (place := compiled(_COMPILED_PLACE).search(lines[head])):
                errors.setdefault(place[0], range(head, stop))
        return list(errors.values())[:_MOST_PLACES]

    def _sorts(self, rare: Container[int]) -> list[FailureList]:
        """Of equal failures, the first one from the failed command on is the distinct one."""
        lines, heads, stops = self.finder.lines, self.all.heads, self.all.stops
        sorts = [self.repeats] * len(heads)
        firsts: dict[bytes, int] = {}
        forms: Counter[tuple[bytes, int]] = Counter()
        turn = bisect_left(heads, self.steps[0].start)
        for index in chain(range(turn, len(heads)), range(turn)):
            head = heads[index]
            text = "\n".join(lines[head : min(stops[index], head + 8)])
            wording = without_digits(text)
            if (first := firsts.setdefault(wording, index)) != index:
                if first not in self.equals:
                    self.equals[first] = array("i", [first])
                self.equals[first].append(index)
            else:
                form = skeleton_of(wording.partition(b"\n")[0]), len(text.split())
                forms[form] += 1
                is_alike = forms[form] > _ALIKE_FAILURES and head not in rare
                sorts[index] = self.alike if is_alike else self.distinct
        return sorts


def order_failures(ranking: Ranking, failures: Failures) -> None:
    ranking.failures = failures.groups
    ranking.kinds.mark(Kind.FAILURE, failures.groups.heads)
    scores, lines, sizes = ranking.scores, failures.finder.lines, failures.finder.sizes
    heads = _heads_by_merit(failures, scores)
    traces = (
        (line, max(top - _TRACE_FADE * (line - head), _REPEAT))
        for _kind, head, stop in chain(failures.distinct, failures.alike)
        for top in [max(scores[head], DISTINCT + 0.5)]
        for line in range(head, stop)
    )
    ranking.lift(N_("distinct failure"), traces, Reason.FAILURE)
    ranking.lift(N_("distinct failure"), in_turn(heads, sizes, _HEADS), Reason.FAILURE)
    frames_score = _put_messages_first(ranking, failures, heads)
    ranking.cap(N_("one of many like failures"), failures.alike.lines(), DISTINCT + 0.02)
    ranking.lift(N_("repeats a failure"), at(_REPEAT, failures.repeats.lines()), Reason.FAILURE)
    ranking.cap(N_("repeats a failure"), failures.repeats.lines(), DISTINCT)
    skip_floods(ranking, failures.finder, failures.equals.values(), failures.rare)
    if errors := failures.compiler_errors():
        messages = [error.start for error in errors]
        details = [line for error in errors for line in error[1:_LONG_TRACE]]
        floors = in_turn(messages + details, sizes, frames_score + 0.25, pace=0.04)
        ranking.lift(N_("distinct failure"), floors, Reason.FAILURE)
    reports = ((head, stop) for _, head, stop in failures.all if lines[head].startswith("___"))
    sources = [_library_source(lines, *report) for report in reports]
    ranking.cap(N_("a library's source"), chain(*sources[1:]), _LIBRARY_SOURCE)
    ranking.skip(N_("a library's source"), _docstrings(lines, chain(*sources)))


def _put_messages_first(ranking: Ranking, failures: Failures, heads: Sequence[int]) -> float:
    """The first messages come before any long trace, and all before its minor frames.

    Those are its deep frames and a framework's. Returns the highest score among them.
    """
    scores, lines, sizes = ranking.scores, failures.finder.lines, failures.finder.sizes
    traces = [range(head, stop) for _, head, stop in failures.distinct if stop - head > _LONG_TRACE]
    deep = DISTINCT
    for trace in traces:
        if is_frame(lines[trace[_LONG_TRACE // 2]]):
            frames = [line for line in trace[1:] if is_frame(lines[line])]
            ranking.kinds.mark(Kind.FRAME, frames)
            minor = (at for at in frames[1:_DEEP_FRAME] if compiled(FRAMEWORK).search(lines[at]))
            deep = max([deep, *map(scores.__getitem__, chain(minor, frames[_DEEP_FRAME:]))])
    if traces:
        start, stop = failures.steps[0].start, failures.steps[-1].stop
        heads = [head for head in heads if start <= head < stop]
        top = max(max(scores[trace.start : trace.stop]) for trace in traces) + 1
        # Where far more failed than can be shown, one whole report says more than another message.
        first = _FIRST_MESSAGES // (3 if failures.groups.count > _FLOOD else 1)
        floors = chain(
            in_turn(heads[:first], sizes, top, pace=0.2),
            in_turn(heads, sizes, deep + 0.3, pace=0.05),
        )
        ranking.lift(N_("a message comes before any trace"), floors, Reason.FAILURE)
    return deep


def _heads_by_merit(failures: Failures, scores: Sequence[float]) -> list[int]:
    """One line for each thing that failed, its message if it has one; then the other lines."""
    groups = failures.groups
    first: dict[int, tuple[str, int]] = {}
    for kind, head, _stop in failures.distinct:
        group = groups.groups[bisect_left(groups.heads, head)]
        first_kind, _head = first.setdefault(group if group >= 0 else -1 - head, (kind, head))
        if first_kind in _REPORTS and kind not in _REPORTS:
            first[group] = kind, head
    leading = {head for _kind, head in first.values()}
    return sorted(failures.distinct.heads, key=lambda head: (head not in leading, -scores[head]))


def _library_source(lines: Sequence[str], head: int, stop: int) -> list[int]:
    """pytest prints each function down to its failing line, and names the file after that."""
    found: list[int] = []
    source: list[int] = []
    for line in range(head + 1, min(stop + 40, len(lines))):
        text = lines[line]
        if text.startswith("    ") and line < stop:
            source.append(line)
        elif compiled(_PYTEST_PLACE).match(text):
            if compiled(_LIBRARY).search(text) and ": in " not in text:
                found += source
            source = []
            if line >= stop:
                break
    return found


def _docstrings(lines: Sequence[str], source: Iterable[int]) -> Iterator[int]:
    is_inside = False
    for line in source:
        quotes = lines[line].count('"""')
        if is_inside or quotes:
            yield line
        is_inside ^= quotes == 1


def lift_failures(ranking: Ranking, finder: LineFinder, failures: FailureList) -> None:
    """Put first the few failures that came with a file or a diff."""
    ranking.failures = FailureGroups(failures, finder.lines)
    ranking.lift(N_("failure"), at(ESSENTIAL - 4, failures.lines()), Reason.FAILURE)
