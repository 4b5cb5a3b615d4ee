"""Which requests of a session carried each of its results."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from slimtui.engines.result import Span
from slimtui.stores.model import Entry, Original, Session
from slimtui.stores.replay import results_in_context
from slimtui.tokens import Features, text_features


class Lifetimes:
    """Results are named by their index in `Session.results`."""

    def __init__(self, session: Session) -> None:
        self._session, self._results = session, session.results
        self._request_count = len(session.requests)
        self.index_of = {result: index for index, result in enumerate(session.results)}
        self.entries: list[list[Entry]] = [[] for _result in session.results]
        self._remains: dict[int, list[Entry]] = {}
        changes = set()
        for entry in session.entries:
            if entry.result:
                if self.entries[self.index_of[entry.result]]:
                    changes.add(entry.first)
                self.entries[self.index_of[entry.result]].append(entry)
                changes.add(entry.stop)
            elif entry.remains_of:
                self._remains.setdefault(self.index_of[entry.remains_of], []).append(entry)
                changes.add(entry.stop)
        self._changes = sorted(changes - {self._request_count})
        self.arrivals = [
            min(entry.first for entry in entries) if entries else result.request + 1
            for result, entries in zip(session.results, self.entries, strict=True)
        ]
        """The first request after each result, which may be still to come."""

    def sends(self, index: int) -> int:
        return sum(entry.sends for entry in self.entries[index])

    def has_left(self, entry: Entry, request: int) -> bool:
        """What stands at the end of the log would go with the next request too."""
        return entry.stop <= request and entry.stop < self._request_count

    def is_carried(self, index: int, request: int) -> bool:
        return self._any_carried(self.entries[index], request)

    def is_carried_pruned(self, index: int, request: int) -> bool:
        return self._any_carried(self._remains.get(index, []), request)

    def _any_carried(self, entries: list[Entry], request: int) -> bool:
        return any(e.first <= request and not self.has_left(e, request) for e in entries)

    def changes_outlived(self, index: int) -> list[int]:
        """The requests that carried this result just after another left or came back."""
        if not (changes := self._changes):
            return []
        return sorted(
            request
            for entry in self.entries[index]
            for request in changes[
                bisect_left(changes, entry.first) : bisect_left(changes, entry.stop)
            ]
        )

    def stretch_of(self, index: int) -> range:
        """The indices around it between two times that the context held no earlier result."""
        starts = self._fresh_starts
        after = bisect_right(starts, index)
        return range(starts[after - 1], starts[after])

    @cached_property
    def _fresh_starts(self) -> list[int]:
        """No result from before such an index comes back later. The last is the end of the log."""
        stays = (max((e.results_until for e in each), default=0) for each in self.entries)
        latest = accumulate(stays, max, initial=0)
        starts = [index for index, until in enumerate(latest) if until <= index]
        return [*starts, len(self._results)]

    @cached_property
    def contexts(self) -> list[tuple[list[Entry], int]]:
        """For each result, a list of results and pruned remains, and how many were its context.

        Results share one list for as long as the context only grows.
        """
        contexts = []
        entries: list[Entry] = []
        for _result, standing in results_in_context(self._session):
            if standing[: len(entries)] != entries:
                entries = []
            entries += standing[len(entries) :]
            contexts.append((entries, len(entries)))
        return contexts

    def target_of(self, index: int, reference: Span) -> int | None:
        """The result, or the result of the call, that a reference in this one points at."""
        call_id = reference.target.call_id if reference.target else ""
        if call_id in ("", self._results[index].call.id):
            return index
        indices = self._indices_by_call.get(call_id, [])
        before = bisect_left(indices, index)
        return indices[before - 1] if before else None

    @cached_property
    def _indices_by_call(self) -> dict[str, list[int]]:
        """Some providers reuse ids."""
        indices: dict[str, list[int]] = {}
        for index, result in enumerate(self._results):
            indices.setdefault(result.call.id, []).append(index)
        return indices

    def logged_features(self, index: int) -> Features:
        entries = self.entries[index]
        if entries and entries[0].features:
            return tuple(entries[0].features)
        return text_features(self._results[index].logged.load())

    def features(self, index: int) -> Features:
        """Of the original."""
        result = self._results[index]
        is_saved = result.original is Original.SNAPSHOT
        return text_features(result.text.load()) if is_saved else self.logged_features(index)
