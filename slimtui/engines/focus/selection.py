"""Choose the lines that fit a room. The work follows the lines kept, not the lines there are."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

from slimtui.engines.focus.ranked import CHARACTER, TOKEN, RankedLines, cost_of
from slimtui.engines.focus.rankings.ranking import ENVELOPE

# A line dearer than this share of the room is passed over when it does not fit; a cheaper one
# ends the choice, so that nothing is shown in place of something better.
_LARGE_SHARE = 16
_MOST_PASSED_OVER = 200
_MOST_COMPANIONS = 80
_LONGEST_FILLED = 4
_FILL_AGAIN_AFTER = 8
_ALWAYS_WHOLE = 120 * TOKEN
_SMALLEST_SHORT_FORM = 24 * TOKEN
_SHORTENED_MARKER = 12 * TOKEN
"""What the marker under a shortened line may cost beyond an omission's."""


class Run(NamedTuple):
    block: int
    start: int
    stop: int
    is_kept: bool


class Selection:
    def __init__(
        self, ranked: RankedLines, room: int, cost: Callable[[int], int], wanted: Sequence[int]
    ) -> None:
        """`wanted` are the lines that the user's patterns match."""
        self._ranked = ranked
        self._whole_room = self.room = room
        self._whole_cost = cost
        self._edges = set(ranked.starts)
        self._wanted = set(wanted)
        self.kept: set[int] = set()
        self.fillers: set[int] = set()
        """Lines kept because a marker would have cost more than they do."""
        self.companions: set[int] = set()
        """Lines kept because another would mislead without them."""
        self.short_forms: dict[int, str] = {}
        self._choose(wanted)

    def runs(self) -> list[Run]:
        kept, starts = self.kept, self._ranked.starts
        return [
            Run(bisect_right(starts, start) - 1, start, stop, start in kept)
            for start, stop in pairwise(self._turns())
        ]

    def _turns(self) -> list[int]:
        """Where a block, a run of kept lines or an omission starts."""
        return sorted(self.kept ^ {line + 1 for line in self.kept} | self._edges)

    def _choose(self, wanted: Sequence[int]) -> None:
        ranked, kept = self._ranked, self.kept
        if wanted:
            envelope = takewhile(lambda line: ranked.scores[line] >= ENVELOPE, ranked.best_first)
            self._take_all(chain(envelope, wanted), alone=True)
            self._take_all([need for line in sorted(kept) for need in ranked.needs(line)])
        self._take_all(ranked.best_first)
        self._fill_small_gaps()
        self._lengthen_short_forms()

    def _take_all(self, lines: Iterable[int], alone: bool = False) -> None:
        kept, is_blank = self.kept, self._ranked.is_blank
        passed_over = next_filling = 0
        for line in lines:
            # A blank line is not worth a marker, and a small gap is filled anyway.
            if line in kept or (line - 1 not in kept and is_blank(line)):
                continue
            together = [line] if alone else self._with_companions(line)
            price = self._take(together)
            if price and len(kept) > next_filling:
                self._fill_small_gaps()
                next_filling = len(kept) + _FILL_AGAIN_AFTER
                price = self._take(together)
            if price > self._whole_room // 2 and len(together) > 1:
                price = self._take([line])
            if price:
                is_small = self._whole_cost(line) <= self._whole_room // _LARGE_SHARE
                if is_small or passed_over == _MOST_PASSED_OVER:
                    return
                passed_over += 1

    def _with_companions(self, line: int) -> list[int]:
        needs, kept = self._ranked.needs, self.kept
        together = [line]
        if needs(line):
            seen = {line}
            for member in islice(together, _MOST_COMPANIONS):
                for other in needs(member):
                    if other not in kept and other not in seen:
                        seen.add(other)
                        together.append(other)
        return together

    def _take(self, lines: Sequence[int]) -> int:
        """Keep all of `lines` and return 0, or none of them and return the price."""
        kept, edges, marker = self.kept, self._edges, self._ranked.marker_cost
        price = 0
        added = []
        short_forms = {}
        for line in lines:
            if line not in kept:
                # A line splits its omission in two, shortens it or closes it.
                opens_above = line - 1 not in kept and line not in edges
                opens_below = line + 1 not in kept and line + 1 not in edges
                price += marker * (opens_above + opens_below - 1)
                cost = self._whole_cost(line)
                is_long = cost > _ALWAYS_WHOLE or cost > self._whole_room
                if is_long and (text := self._shortened(line, cost, self.room - price)):
                    short_forms[line] = text
                    cost = self._short_cost(text)
                price += cost
                kept.add(line)
                added.append(line)
        if price > self.room:
            kept.difference_update(added)
            return max(price, 1)
        self.room -= price
        if short_forms:
            self.short_forms |= short_forms
        if len(lines) > 1:
            self.companions.update(lines[1:])
        return 0

    def _short_cost(self, text: str) -> int:
        return cost_of(text) + self._ranked.marker_cost + _SHORTENED_MARKER

    def _shortened(self, line: int, cost: int, room: int) -> str | None:
        """A long line gets a share of the room at first, and later what the others leave."""
        ranked, whole = self._ranked, self._whole_room
        found = ranked.in_body(line)
        if not found or (line in self._wanted and cost <= room):
            return None
        ranking, place = found
        if ranking.is_file_text:
            share, longest = whole // 8, whole // 2
        else:
            is_failure = ranking.failures.starts_at(place) and ranking.failures.count <= 8
            share = longest = whole // (4 if is_failure else min(max(ranked.long_lines, 4), 10))
        is_short = cost <= min(max(longest, _ALWAYS_WHOLE * 3 // 2), whole)
        if is_short and (cost <= room or ranking.is_file_text):
            return None
        size = len(ranked.lines[line])
        beside = whole - CHARACTER * (ranked.size - size + 2)
        share = max(share, _ALWAYS_WHOLE, whole * size // ranked.size * 2 // 3, beside)
        length = min(share, room, cost) - self._short_cost("")
        return ranked.short_form(line, length) if length >= _SMALLEST_SHORT_FORM else None

    def _lengthen_short_forms(self) -> None:
        """Share out the room that is left, the smallest line first: it may need less."""
        waiting = sorted(self.short_forms, key=self._whole_cost, reverse=True)
        while waiting:
            line = waiting.pop()
            spent = self._short_cost(self.short_forms[line])
            room = spent + self.room // (len(waiting) + 1)
            if self._whole_cost(line) <= room:
                del self.short_forms[line]
                self.room += spent - self._whole_cost(line)
            elif room > spent * 5 // 4 and (
                text := self._ranked.short_form(line, room - self._short_cost(""))
            ):
                self.short_forms[line] = text
                self.room += spent - self._short_cost(text)

    def _fill_small_gaps(self) -> None:
        """Keep each run of lines that is cheaper than its marker."""
        marker, kept = self._ranked.marker_cost, self.kept
        for start, stop in pairwise(self._turns()):
            if stop - start <= _LONGEST_FILLED and start not in kept:
                gap = range(start, stop)
                gain = marker - sum(map(self._whole_cost, gap))
                if gain >= 0:
                    self.room += gain
                    kept.update(gap)
                    self.fillers.update(gap)
