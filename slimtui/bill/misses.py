"""Which of a prompt's entries were not read from the cache.

A cache holds a prefix, so the misses are the prompt's end. With running sums, a session whose
requests all miss most of their prompt takes no longer than any other.
"""

from bisect import bisect_right
from collections import defaultdict
from operator import sub

from slimtui.bill.prompts import PART_OF_LABEL, REST, UNEXPLAINED, Prompt
from slimtui.stores.model import Entry, Usage


def missed_size(prompt: Prompt, usage: Usage, size_before: int | None) -> float:
    """In estimated tokens. `size_before` is that reported for the request before."""
    if prompt.scale <= 0 or not usage.miss:
        return 0
    if size_before and prompt.new_tokens is not None and (usage.hit or 0) <= size_before:
        # All that is new missed, whatever the estimate makes of it, and so did what fell short.
        return prompt.new_tokens + (size_before - (usage.hit or 0)) / prompt.scale
    return usage.miss / prompt.scale


class Misses:
    """Give it a session's prompts in order. A place is an index of `Prompt.carried`."""

    def __init__(self, entries: list[Entry], sizes: list[float]) -> None:
        self._sizes = sizes
        self._parts = [PART_OF_LABEL.get(entry.label, REST) for entry in entries]
        self._surcharges = [0.0] * len(entries)
        self._start([])

    def _start(self, carried: list[int]) -> None:
        self._carried = carried
        self._before = [0.0]
        """For each place, and for the end, the size of all before it…"""
        self._parts_before = [[0.0] * UNEXPLAINED]
        """…and the same by part."""
        self._steps: dict[int, float] = defaultdict(float)
        """By place, how much more surcharge it has than the place before."""

    def add(self, prompt: Prompt, size: float, surcharge: float) -> list[float]:
        """Put a surcharge on each token of the last `size`. Returns their billed tokens by part."""
        self._follow(prompt.carried)
        before, end = self._before, len(prompt.carried)
        cut = max(before[-1] - size, 0)
        whole = bisect_right(before, cut, hi=end)
        self._steps[whole] += surcharge
        self._steps[end] -= surcharge
        missed = list(map(sub, self._parts_before[-1], self._parts_before[whole]))
        if (some := before[whole] - cut) > 0:
            position = prompt.carried[whole - 1]
            self._surcharges[position] += surcharge * some / self._sizes[position]
            missed[self._parts[position]] += some
        return [tokens * prompt.scale for tokens in missed]

    def surcharges(self) -> list[float]:
        """For each entry, the sum so far of the surcharges on one of its tokens."""
        places = range(min(self._steps, default=0), max(self._steps, default=0))
        surcharge = 0.0
        for place in places:
            surcharge += self._steps[place]
            self._surcharges[self._carried[place]] += surcharge
        self._steps.clear()
        return self._surcharges

    def _follow(self, carried: list[int]) -> None:
        if carried is not self._carried:
            self.surcharges()
            self._start(carried)
        for position in carried[len(self._before) - 1 :]:
            size, by_part = self._sizes[position], self._parts_before[-1].copy()
            by_part[self._parts[position]] += size
            self._before.append(self._before[-1] + size)
            self._parts_before.append(by_part)
