"""Replaying what stood in the model's context, and during which requests."""

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from slimtui.stores.logs.entries import EntryRecord, NewEntry
from slimtui.stores.model import NEVER

_STANDING_POSITIONS = {"system": -4, "tools": -2}
_FREE_RETURNS, _RETURNS_PER_NODE = 10_000, 10
"""How many nodes may come back into the context, lest switching to and fro fill the memory."""

NO_STEP = -1


class ContextReplay:
    """The context is a list of nodes, each a few entries. A node's position gives its order.

    Nodes are grouped in steps, and each step goes on from an earlier one. They form a tree, since
    an agent can return to any step and go on differently.
    """

    def __init__(self) -> None:
        self.turn = 0
        self.request_count = 0
        self.result_count = 0
        self.records: list[EntryRecord] = []
        self.positions: list[int] = []
        """Of the nodes that stand now, in order."""
        self.nodes: dict[int, tuple[int, int]] = {}
        """By position, the slice of `records` that a node has or last had."""
        self.names: dict[Hashable, int] = {}
        self.next_position = 0
        self.step_parents = [NO_STEP]
        self.step_positions: list[list[int]] = [[]]
        self.step = 0
        self.returns = 0
        self.last_stop = 0
        self.standing: dict[str, list[int]] = {}

    def append(self, entries: list[NewEntry], name: Hashable = None) -> int:
        """Returns the node's position. An odd position is left free before each."""
        position = self.next_position
        self.next_position += 2
        self.positions.append(position)
        self._add(position, entries, name)
        return position

    def insert_before(self, later: int, entries: list[NewEntry], name: Hashable = None) -> None:
        insort(self.positions, later - 1)
        self._add(later - 1, entries, name)

    def position_of(self, name: Hashable) -> int | None:
        """Of a node that stands."""
        position = self.names.get(name)
        return position if position is not None and self._index(position) is not None else None

    def between(self, first: int, last: int) -> list[int]:
        return self.positions[
            bisect_left(self.positions, first) : bisect_left(self.positions, last + 1)
        ]

    def result_at(self, position: int) -> int:
        """The index of the result that the node is or was pruned from, else -1."""
        return max((record.result for record in self._records_at(position)), default=-1)

    def replace(self, positions: list[int], entries: list[NewEntry], name: Hashable = None) -> int:
        """Put a node in place of adjacent ones, for good. Returns the tokens removed."""
        removed = sum(map(self._close, positions))
        start = bisect_left(self.positions, positions[0])
        del self.positions[start + 1 : start + len(positions)]
        for position in positions[1:]:
            del self.nodes[position]
        self._fill(positions[0], entries)
        if name is not None:
            self.names[name] = positions[0]
        return removed

    def set_standing(self, label: str, entries: list[NewEntry]) -> None:
        """The system prompt or the tools, which go with every request whatever else changes."""
        texts, position = [entry.text for entry in entries], _STANDING_POSITIONS[label]
        if texts != self.standing.get(label, []):
            if label in self.standing:
                self._close(position)
            self.standing[label] = texts
            self._fill(position, entries)

    def new_step(self, parent: int, kept: Iterable[int] = ()) -> int:
        self.step_parents.append(parent)
        self.step_positions.append(list(kept))
        return len(self.step_parents) - 1

    def begin_step(self) -> None:
        self.step = self.new_step(self.step)

    def restart(self, kept: Iterable[int] = ()) -> int:
        """Empty the context but for the `kept` positions. Returns the tokens removed."""
        return self.go_to(self.new_step(NO_STEP, kept)) or 0

    def summarise(self, first_kept: int, summary: list[NewEntry]) -> int:
        """Put a summary in place of all before a position. Returns the tokens removed."""
        kept = self.between(first_kept, NEVER)
        removed = self.restart(kept)
        if kept:
            self.insert_before(kept[0], summary)
        else:
            self.append(summary)
        return removed

    def arrive_together(self, positions: Iterable[int]) -> None:
        """None of these latest results was in the context when another of them came."""
        for position in positions:
            for record in self._records_at(position):
                record.results_before = self.result_count

    def leads_here(self, step: int) -> bool:
        _left, entered = self._paths(step)
        return not entered

    def go_to(self, step: int) -> int | None:
        """Make the context what it was at the end of `step`.

        Returns the tokens removed, or None if that would bring back too much.
        """
        left, entered = (
            {
                position
                for each in path
                for position in self.step_positions[each]
                if position in self.nodes
            }
            for path in self._paths(step)
        )
        returning = sorted(entered - left)
        if self.returns + len(returning) > _FREE_RETURNS + _RETURNS_PER_NODE * len(self.nodes):
            return None
        self.returns += len(returning)
        removed = 0
        for position in sorted(left - entered, reverse=True):
            if (index := self._index(position)) is not None:
                removed += self._close(self.positions.pop(index))
        for position in returning:
            insort(self.positions, position)
            self._reopen(position)
        self.step = step
        return removed

    def take_back_request(self) -> None:
        """The last request turns out not to have been one of the conversation's."""
        self.request_count -= 1
        for record in reversed(self.records):
            if record.first <= self.request_count:
                break
            record.first = self.request_count
        if self.last_stop > self.request_count:
            for record in self.records:
                record.stop = min(record.stop, self.request_count)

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

    def _index(self, position: int) -> int | None:
        index = bisect_left(self.positions, position)
        return index if index < len(self.positions) and self.positions[index] == position else None

    def _add(self, position: int, entries: list[NewEntry], name: Hashable) -> None:
        self.step_positions[self.step].append(position)
        self._fill(position, entries)
        if name is not None:
            self.names[name] = position

    def _records_at(self, position: int) -> list[EntryRecord]:
        start, stop = self.nodes[position]
        return self.records[start:stop]

    def _fill(self, position: int, entries: list[NewEntry]) -> None:
        when = min(self.turn, NEVER), self.request_count, self.result_count
        self._set_node(position, [EntryRecord(*entry, position, *when) for entry in entries])

    def _reopen(self, position: int) -> None:
        stay = {"first": self.request_count, "results_before": self.result_count}
        records = self._records_at(position)
        self._set_node(
            position, [replace(r, stop=-1, results_until=NEVER, **stay) for r in records]
        )

    def _set_node(self, position: int, records: list[EntryRecord]) -> None:
        self.nodes[position] = len(self.records), len(self.records) + len(records)
        self.records += records

    def _close(self, position: int) -> int:
        records, self.last_stop = self._records_at(position), self.request_count
        for record in records:
            record.stop, record.results_until = self.request_count, self.result_count
        return sum(record.tokens for record in records)
