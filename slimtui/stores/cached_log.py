"""One log's index and texts: from the cache, and from the log where the cache falls short."""

import os
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.cache import Cache, LogCache
from slimtui.stores.databases import (
    SessionDatabase,
    address_of,
    database_stamps,
    file_of,
    is_settled,
    session_stamps,
)
from slimtui.stores.files import checksum_of, is_unchanged, stamp_of, still_holds
from slimtui.stores.model import ignore
from slimtui.stores.records import NO_STAMP, LogIndex, Source, Stamp
from slimtui.stores.texts import MissingChunk, TextWriter, read_text
lazy from slimtui.stores.logs.reading import read_log, read_session

TAIL_BYTES = 2**16
_INDEX, _STATE, _SESSIONS = "index", "state", "sessions"

Advance = Callable[[int], None]
"""Told the offset that reading has reached."""


class LogReading(NamedTuple):
    """How logs are read. It can be sent to another process."""

    cache: Cache
    version: int
    """Of all the code that an index depends on."""
    readers: Callable[[], Sequence[Any]]
    """Loads each agent's `SessionBuilder`."""
    databases: Mapping[str, SessionDatabase]
    """By the agent's name."""

    def sessions_in(self, path: str, agent: str) -> dict[str, Stamp]:
        """The sessions of a database, which is asked only if it has changed."""
        kept, stamps = self.cache.of(f"{_SESSIONS} {agent} {path}"), database_stamps(path)
        listed_at, sessions = kept.load(_SESSIONS, self.version) or (None, {})
        if listed_at != stamps:
            may_save = is_settled(stamps)
            sessions = session_stamps(self.databases[agent], agent, path)
            if may_save:
                kept.set_sources([Source(path, NO_STAMP, 0)])
                kept.save(_SESSIONS, (stamps, sessions), self.version)
        return dict(sessions)

    def tidy(self, checked: Collection[CachedLog] = ()) -> None:
        """Delete what is held of deleted or rewritten logs, apart from those just `checked`."""

        @cache
        def sessions_in(path: str, agent: str) -> dict[str, Stamp]:
            with suppress(OSError, SlimtuiError):
                return self.sessions_in(path, agent) if agent in self.databases else {}
            return {}

        def is_backed(kept: LogCache, own: Source, *others: Source) -> bool:
            if address := address_of(own.path):
                return sessions_in(address.database, address.agent).get(own.path) == own.stamp
            if own.stamp == NO_STAMP:
                return os.path.exists(own.path)
            return kept.is_backed_by([own, *others])

        skipped = {log.cache.key for log in checked}
        for kept in self.cache.logs():
            if kept.key not in skipped:
                if (sources := kept.sources()) and is_backed(kept, *sources):
                    kept.check_originals()
                else:
                    kept.delete()
        self.cache.finish_deleting()

    def recall(self, path: str) -> CachedLog | None:
        """The log as it was last read, however it has changed since."""
        saved = self.cache.of(path).load(_INDEX, self.version)
        return CachedLog(self, saved) if saved else None

    def open(self, path: str, stamp: Stamp, advance: Advance = ignore) -> CachedLog:
        """The log up to the size in `stamp`. Every old byte of one that has changed is checked."""
        log = self.recall(path)
        if log and log.is_current(stamp):
            return log
        if log is None or address_of(path):
            return self.read_anew(path, stamp, advance)
        sources = log.index.sources
        if not log.index.has_all_sources:
            if is_unchanged(sources[0]) and self._sources_now(sources[0]) == sources:
                return log
        elif sources == log.cache.sources() and all(map(still_holds, sources)):
            return log.read_on(stamp, advance, is_verified=True)
        return self.read_anew(path, stamp, advance)

    def _sources_now(self, own: Source) -> list[Source]:
        """Only reading a log tells whether the one that it refers to has turned up."""
        return read_log([own], self.readers(), TextWriter()).sources

    def read_anew(self, path: str, stamp: Stamp, advance: Advance = ignore) -> CachedLog:
        kept = self.cache.of(path)
        source = Source(path, stamp, 0 if address_of(path) else checksum_of(path, 0, stamp.size))
        # Another process may be reading the same bytes, and then its texts must stay.
        if kept.sources()[:1] != [source] or kept.has(_INDEX):
            kept.delete()
        try:
            return CachedLog(self, self.read([source], None, advance))
        except BaseException:
            kept.delete()
            raise

    def read(self, sources: list[Source], before: LogIndex | None, advance: Advance) -> LogIndex:
        kept = self.cache.of(sources[0].path)
        kept.set_sources(sources)
        texts = TextWriter(kept, before)
        if address := address_of(sources[0].path):
            index = read_session(sources[0], self.databases[address.agent], self.readers(), texts)
        else:
            tail = _tail_checksum(sources[0])
            index = read_log(sources, self.readers(), texts, before, advance, kept.set_sources)
            index = index._replace(tail_checksum=tail)
        generation = before.generation if before else os.urandom(8).hex()
        index = index._replace(generation=generation if kept.save(generation, True) else "")
        if index.state:
            kept.save(_STATE, (index.sources, index.state), self.version)
        kept.save(_INDEX, index._replace(state=b""), self.version)
        return index


class CachedLog:
    """It follows the log as it grows. A rewritten log is a new `CachedLog`."""

    def __init__(self, reading: LogReading, index: LogIndex) -> None:
        self._reading = reading
        self.index = index
        self.path = index.sources[0].path
        self.cache = reading.cache.of(self.path)
        self.version = reading.version
        self._lock = threading.Lock()

    def is_current(self, stamp: Stamp) -> bool:
        own, *others = self.index.sources
        return own.is_verified and self.is_as_followed(stamp) and self.cache.is_backed_by(others)

    def is_as_followed(self, stamp: Stamp) -> bool:
        """Whether the log has this stamp, and no log that it refers to is still being sought."""
        return stamp == self.index.stamp and self.index.has_all_sources

    def is_kept(self) -> bool:
        """False once it has been deleted from the cache, which another process may do."""
        return bool(self.index.generation) and self.cache.has(self.index.generation)

    def followed(self, stamp: Stamp, advance: Advance) -> CachedLog:
        """The log as it is now, at a cost in proportion to what has been added.

        A longer log with the old end in its place is taken to have only grown. The next opening
        checks the rest.
        """
        index = self.index
        own = index.sources[0]
        is_dropped = index.generation and not self.is_kept()
        if address_of(self.path) or not index.has_all_sources or is_dropped:
            log = self._reading.open(self.path, stamp, advance)
            is_same = log.index._replace(state=index.state) == index
            return self if is_same else log
        if stamp.size > own.stamp.size > TAIL_BYTES and stamp.inode == own.stamp.inode:
            if _tail_checksum(own) == index.tail_checksum:
                return self.read_on(stamp, advance, is_verified=False)
        elif still_holds(own):
            return self.read_on(stamp, advance, is_verified=True)
        return self._reading.read_anew(self.path, stamp, advance)

    def read_on(self, stamp: Stamp, advance: Advance, is_verified: bool) -> CachedLog:
        before = self.index
        old, *others = before.sources
        if not before.state:
            read, state = self.cache.load(_STATE, self.version) or (None, b"")
            before = before._replace(state=state if read == before.sources else b"")
        if not before.state or stamp.size < old.stamp.size:
            return self._reading.read_anew(self.path, stamp, advance)
        checksum = checksum_of(self.path, old.stamp.size, stamp.size, old.checksum)
        sources = [Source(self.path, stamp, checksum, is_verified), *others]
        index = self._reading.read(sources, before, advance)
        with self._lock:
            if index.text_count >= self.index.text_count:
                self.index = index
        return self

    def text(self, number: int) -> list[str]:
        for attempt in range(4):
            index = self.index
            try:
                return read_text(self.cache, index.chunks, number)
            except MissingChunk:
                if attempt == 2:
                    # A damaged file can take every write and still answer with the old row.
                    self._reading.cache.discard()
                self._read_again(index)
        raise self._gone()

    def _read_again(self, damaged: LogIndex) -> None:
        """The same bytes give the same numbers to the same texts."""
        with self._lock:
            if self.index is not damaged:
                return
            own, is_session = damaged.sources[0], address_of(self.path)
            try:
                if not (is_session or all(still_holds(s) for s in damaged.sources if s.path)):
                    raise self._gone()
                other = self._reading.recall(self.path)
                is_new = other and other.index.generation != damaged.generation
                stamp = own.stamp if is_session else stamp_of(os.stat(self.path))
                if not (other and is_new and other.is_current(stamp)):
                    other = self._reading.read_anew(self.path, stamp)
            except OSError, SlimtuiError:
                raise self._gone() from None
            if is_session and other.index.sources != [own]:
                other.cache.delete()
                raise self._gone()
            if len(other.index.sources) != len(damaged.sources):
                raise self._gone()
            self.index = other.index

    def _gone(self) -> SlimtuiError:
        message = _("{path} has been replaced or deleted since it was read")
        return SlimtuiError(message.format(path=file_of(self.path)))


def _tail_checksum(source: Source) -> int:
    size = source.stamp.size
    return checksum_of(source.path, max(0, size - TAIL_BYTES), size)
