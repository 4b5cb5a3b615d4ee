"""Replaying what stood in the model's context, and during which requests."""

from array import array
from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable
from struct import Struct
from typing import NamedTuple

from slimtui.stores.model import NEVER
from slimtui.stores.records import ENTRY_FIELDS, ENTRY_TYPE, ENTRY_WIDTH, LABELS

_TOKENS, _FIRST, _STOP, _RESULT, _BEFORE, _UNTIL = map(
    ENTRY_FIELDS.index, ("tokens", "first", "stop", "result", "results_before", "results_until")
)
_LABEL_CODES = {label: code for code, label in enumerate(LABELS)}
_pack_entry = Struct(f"{ENTRY_WIDTH}{ENTRY_TYPE}").pack
_STANDING_PLACES = {"system": -4, "tools": -2}
_FREE_RETURNS, _RETURNS_PER_NODE = 10_000, 10
"""How many nodes may come back into the context, lest switching to and fro fill the memory."""

NO_STEP = -1


class Part(NamedTuple):
    """An entry that has no place yet."""

    label: str
    tokens: int
    text: int
    result: int
    features: tuple[int, ...]
    name: str = ""


def weight(parts: Iterable[Part]) -> int:
    return sum(part.tokens for part in parts)


class ContextReplay:
    """The context is a row of nodes, each a few entries. A node's place gives its order.

    Nodes are grouped in steps, and each step goes on from an earlier one. They form a tree, since
    an agent can return to any step and go on differently.
    """

    def __init__(self) -> None:
        self.turn = 0
        self.request_count = 0
        self.result_count = 0
        self.entries = array(ENTRY_TYPE)
        self.places: list[int] = []
        """Of the nodes that stand now, in order."""
        self.nodes: dict[int, tuple[int, int]] = {}
        """By place, the slice of `entries` that a node has or last had."""
        self.names: dict[Hashable, int] = {}
        self.entry_names = {"": 0}
        self.next_place = 0
        self.step_parents = [NO_STEP]
        self.step_places: list[list[int]] = [[]]
        self.step = 0
        self.returns = 0
        self.last_stop = 0
        self.standing: dict[str, list[int]] = {}

    def append(self, parts: list[Part], name: Hashable = None) -> int:
        """Returns the node's place. An odd place is left free before each."""
        place = self.next_place
        self.next_place += 2
        self.places.append(place)
        self._add(place, parts, name)
        return place

    def insert_before(self, later: int, parts: list[Part], name: Hashable = None) -> None:
        insort(self.places, later - 1)
        self._add(later - 1, parts, name)

    def place_of(self, name: Hashable) -> int | None:
        """Of a node that stands."""
        place = self.names.get(name)
        return place if place is not None and self._index(place) is not None else None

    def between(self, first: int, last: int) -> list[int]:
        return self.places[bisect_left(self.places, first) : bisect_left(self.places, last + 1)]

    def result_at(self, place: int) -> int:
        """The index of the result that the node is or was pruned from, else -1."""
        start, stop = self.nodes[place]
        return max(self.entries[start + _RESULT : stop : ENTRY_WIDTH], default=-1)

    def replace(self, places: list[int], parts: list[Part], name: Hashable = None) -> int:
        """Put a node in place of adjacent ones, for good. Returns the tokens removed."""
        removed = sum(map(self._close, places))
        start = bisect_left(self.places, places[0])
        del self.places[start + 1 : start + len(places)]
        for place in places[1:]:
            del self.nodes[place]
        self._fill(places[0], parts)
        if name is not None:
            self.names[name] = places[0]
        return removed

    def set_standing(self, label: str, parts: list[Part]) -> None:
        """The system prompt or the tools, which go with every request whatever else changes."""
        texts, place = [part.text for part in parts], _STANDING_PLACES[label]
        if texts != self.standing.get(label, []):
            if label in self.standing:
                self._close(place)
            self.standing[label] = texts
            self._fill(place, parts)

    def new_step(self, parent: int, kept: Iterable[int] = ()) -> int:
        self.step_parents.append(parent)
        self.step_places.append(list(kept))
        return len(self.step_parents) - 1

    def begin_step(self) -> None:
        self.step = self.new_step(self.step)

    def restart(self, kept: Iterable[int] = ()) -> int:
        """Empty the context but for the `kept` places. Returns the tokens removed."""
        return self.go_to(self.new_step(NO_STEP, kept)) or 0

    def summarise(self, first_kept: int, summary: list[Part]) -> int:
        """Put a summary in place of all before a place. Returns the tokens removed."""
        kept = self.between(first_kept, NEVER)
        removed = self.restart(kept)
        if kept:
            self.insert_before(kept[0], summary)
        else:
            self.append(summary)
        return removed

    def arrive_together(self, places: Iterable[int]) -> None:
        """None of these latest results was in the context when another of them came."""
        for place in places:
            for start in range(*self.nodes[place], ENTRY_WIDTH):
                self.entries[start + _BEFORE] = self.result_count

    def leads_here(self, step: int) -> bool:
        return not self._paths(step)[1]

    def go_to(self, step: int) -> int | None:
        """Make the context what it was at the end of `step`.

        Returns the tokens removed, or None if that would bring back too much.
        """
        left, entered = (
            {place for each in path for place in self.step_places[each] if place in self.nodes}
            for path in self._paths(step)
        )
        returning = sorted(entered - left)
        if self.returns + len(returning) > _FREE_RETURNS + _RETURNS_PER_NODE * len(self.nodes):
            return None
        self.returns += len(returning)
        removed = 0
        for place in sorted(left - entered, reverse=True):
            if (index := self._index(place)) is not None:
                removed += self._close(self.places.pop(index))
        for place in returning:
            insort(self.places, place)
            self._reopen(place)
        self.step = step
        return removed

    def take_back_request(self) -> None:
        """The last request turns out not to have been one of the conversation's."""
        self.request_count -= 1
        for start in reversed(range(0, len(self.entries), ENTRY_WIDTH)):
            if self.entries[start + _FIRST] <= self.request_count:
                break
            self.entries[start + _FIRST] = self.request_count
        if self.last_stop > self.request_count:
            clamped = (min(stop, self.request_count) for stop in self.entries[_STOP::ENTRY_WIDTH])
            self.entries[_STOP::ENTRY_WIDTH] = array(ENTRY_TYPE, clamped)

    def _paths(self, target: int) -> tuple[list[int], list[int]]:
        """The steps that lead only to the current one, and those that lead only to `target`."""
        here, own, others = self.step, [], []
        while here != target:
            if here > target:
                own.append(here)
                here = self.step_parents[here]
            else:
                others.append(target)
                target = self.step_parents[target]
        return own, others

    def _index(self, place: int) -> int | None:
        index = bisect_left(self.places, place)
        return index if index < len(self.places) and self.places[index] == place else None

    def _add(self, place: int, parts: list[Part], name: Hashable) -> None:
        self.step_places[self.step].append(place)
        self._fill(place, parts)
        if name is not None:
            self.names[name] = place

    def _fill(self, place: int, parts: list[Part]) -> None:
        entries, turn, first = self.entries, min(self.turn, NEVER), self.request_count
        start = len(entries)
        for label, tokens, text, result, features, name in parts:
            named = self.entry_names.setdefault(name, len(self.entry_names))
            row = place, _LABEL_CODES[label], tokens, turn, first, -1, text, result
            entries.frombytes(_pack_entry(*row, self.result_count, NEVER, named, *features))
        self.nodes[place] = start, len(entries)

    def _close(self, place: int) -> int:
        removed, self.last_stop = 0, self.request_count
        for start in range(*self.nodes[place], ENTRY_WIDTH):
            self.entries[start + _STOP] = self.request_count
            self.entries[start + _UNTIL] = self.result_count
            removed += self.entries[start + _TOKENS]
        return removed

    def _reopen(self, place: int) -> None:
        start, stop = self.nodes[place]
        rows = self.entries[start:stop]
        for row in range(0, len(rows), ENTRY_WIDTH):
            rows[row + _FIRST], rows[row + _STOP] = self.request_count, -1
            rows[row + _BEFORE], rows[row + _UNTIL] = self.result_count, NEVER
        self.nodes[place] = len(self.entries), len(self.entries) + len(rows)
        self.entries += rows
