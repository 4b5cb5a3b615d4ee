"""Leave out the middle of a flood of one failure or warning, which says nothing new."""

from array import array
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import compress, pairwise

from slimtui.engines.focus.rankings.ranking import Ranking
from slimtui.engines.focus.traits.columns import sample_of
from slimtui.engines.focus.traits.failure_groups import FailureGroups
from slimtui.engines.focus.traits.line_kinds import Kind
from slimtui.engines.text.failure_rules import PLACE
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled, without_digits
from slimtui.i18n import N_

_FEWEST = 40
# Fewer characters fit the default budget, and then the numbers may be worth reading.
_SMALLEST = 7000
_SHOWN_AT_EACH_END = 2
_LONGEST_GAP = 8


def repeated_lines(lines: Sequence[str], routine: Sequence[int]) -> Sequence[int]:
    """The repeats of a warning that fills most of a text. Other lines' numbers may be the data."""
    warnings = [line for line in sample_of(lines) if "warn" in line.lower() or "警告" in line]
    for wording, count in Counter(map(without_digits, warnings)).most_common(1):
        if 2 * count > len(sample_of(lines)) and not compiled(PLACE).search(warnings[0]):
            usual = compress(range(len(lines)), routine)
            return array("i", (i for i in usual if without_digits(lines[i]) == wording))[1:]
    return ()


def skip_floods(
    ranking: Ranking, finder: LineFinder, equals: Iterable[Sequence[int]], rare: Container[int]
) -> None:
    """`equals` are sets of failures, by their places in the text, that differ only in digits."""
    failures = ranking.failures
    for equal in equals:
        if len(equal) >= _FEWEST and _is_flood(failures, finder, equal):
            middle = array("i", sorted(equal[_SHOWN_AT_EACH_END:-_SHOWN_AT_EACH_END]))
            usual = array("i", (each for each in middle if failures.heads[each] not in rare))
            ranking.kinds.mark(Kind.REPEAT, map(failures.heads.__getitem__, usual))
            ranking.skip(N_("repeats a failure"), _lines_of(failures, finder.lines, usual))


def _is_flood(failures: FailureGroups, finder: LineFinder, equal: Sequence[int]) -> bool:
    """Not if the digits tell one test, or one place in a file, from another."""
    first, last = equal[0], equal[-1]
    head = failures.heads[first]
    if failures.kinds[first] == "test" or 0 <= failures.partners[first] < head:
        return False
    places = {
        match.string[match.start() :].split()[0]
        for each in (first, equal[len(equal) // 2], last)
        if (match := compiled(PLACE).search(finder.lines[failures.heads[each]]))
    }
    size = sum(finder.sizes[head : failures.stops[first]])
    return len(places) < 2 and size * len(equal) > _SMALLEST


def _lines_of(failures: FailureGroups, lines: Sequence[str], flood: Sequence[int]) -> Iterator[int]:
    """The failures' own lines, and those that recur between them."""
    heads, stops = failures.heads, failures.stops
    for each in flood:
        yield from range(heads[each], stops[each])
    seen: set[bytes] = set()
    for each, following in pairwise(flood):
        if 0 < heads[following] - stops[each] <= _LONGEST_GAP:
            for line in range(stops[each], heads[following]):
                wording = without_digits(lines[line])
                if wording in seen and failures.around(line) is None:
                    yield line
                seen.add(wording)
