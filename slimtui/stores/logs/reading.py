"""One pass over a log, or over what has been added to it."""

import io
import marshal
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.databases import SessionDatabase, address_of, reading_database
from slimtui.stores.files import source_of
from slimtui.stores.logs.builder import SessionBuilder
from slimtui.stores.logs.lines import LogLines
from slimtui.stores.logs.rows import NotUtf8, row_parser
from slimtui.stores.logs.values import JsonObject
from slimtui.stores.model import ignore
from slimtui.stores.records import NO_STAMP, LogIndex, Source
from slimtui.stores.texts import TextWriter
lazy from slimtui.decoding import decode_text

MAX_LEADING_ROWS = 1000
"""A file whose first rows are no agent's is not read further."""
MAX_RESAVED_BYTES = 512 * 2**20
IDLE_SECONDS = 24 * 3600
"""A log that has rested so long seldom grows, so what it takes to read on is not worth keeping."""
_BATCH_BYTES = 2**16
_NOT_FOUND = Source("", NO_STAMP, 0)


def read_log(
    sources: list[Source],
    readers: Sequence[type[SessionBuilder]],
    texts: TextWriter,
    before: LogIndex | None = None,
    advance: Callable[[int], None] = ignore,
    announce: Callable[[list[Source]], None] = ignore,
) -> LogIndex:
    """Read the first source, going on from `before`. `advance` is told the offset reached.

    `announce` gets the sources whenever another joins them, before any of its text is kept.
    """
    path, size = sources[0].path, sources[0].stamp.size
    with open(path, "rb") as file:
        try:
            return _Pass(sources, readers, texts, announce).read(file, size, before, advance)
        except NotUtf8:
            data = _as_utf8(file, size, path)
    try:
        again = _Pass(sources[:1], readers, TextWriter(texts.cache), announce)
        return again.read(io.BytesIO(data), len(data), None, advance)._replace(state=b"")
    except NotUtf8:
        raise _not_a_log() from None


def read_session(
    source: Source,
    database: SessionDatabase,
    readers: Sequence[type[SessionBuilder]],
    texts: TextWriter,
    has_texts: bool = True,
) -> LogIndex:
    """One session of a database, always from its start."""
    address = address_of(source.path)
    assert address
    kind = next(kind for kind in readers if kind.agent == address.agent)
    reader, checksum = kind(texts, address.database, lambda _path: iter(())), 0
    reader.facts["id"] = address.session
    with reading_database(database, address.database) as connection:
        fetch = database.rows if has_texts else database.usage_rows
        rows = list(fetch(connection, address.session))
    for row in rows if has_texts else ():
        checksum = zlib.crc32(marshal.dumps(row, 2), checksum)
    reader.feed(rows)
    return reader.suspend([source._replace(checksum=checksum)], None, unfinished=False)


def _as_utf8(file: BinaryIO, size: int, path: str) -> bytes:
    if size > MAX_RESAVED_BYTES:
        message = _("it is larger than {limit} MiB and is not UTF-8")
        raise SlimtuiError(message.format(limit=MAX_RESAVED_BYTES >> 20))
    file.seek(0)
    return decode_text(file.read(size), os.path.basename(path)).encode()


class _Pass:
    """Hands rows to the reader that first recognises one."""

    def __init__(
        self,
        sources: list[Source],
        readers: Sequence[type[SessionBuilder]],
        texts: TextWriter,
        announce: Callable[[list[Source]], None],
    ) -> None:
        self._sources = list(sources)
        self._readers = readers
        self._texts = texts
        self._announce = announce
        self._parse = row_parser()
        self._leading: list[JsonObject | None] = []
        self._strangers = 0
        self._reader: SessionBuilder | None = None

    def read(
        self, file: BinaryIO, size: int, before: LogIndex | None, advance: Callable[[int], None]
    ) -> LogIndex:
        if before:
            self._start(next(kind for kind in self._readers if kind.agent == before.agent), before)
        lines = LogLines(file, size, (before and before.resume_at) or (0, 0))
        for batch in _joined(lines):
            # Until a reader is known, no field can be passed over.
            rest = io.BytesIO(batch)
            while not self._reader and (line := rest.readline()):
                self._feed(self._parse(line.removesuffix(b"\n")))
            self._feed(self._parse(rest.read()))
            advance(file.tell())
        if lines.split_frame and self._reader and self._reader.frames_end_with_rows:
            raise SlimtuiError(_("it is corrupt: a complete frame ends in the middle of a line"))
        if not lines.torn and None not in (last := self._parse(lines.rest)):
            self._feed(last)
            lines.take_rest()
        unfinished = lines.torn or bool(lines.rest.strip())
        is_compressed = not self._sources[0].path.endswith(".jsonl")
        if self._reader is None and (self._strangers or unfinished or (is_compressed and not size)):
            raise _not_a_log()
        reader = self._reader or SessionBuilder(self._texts, "", self._rows_of)
        # The reader refers back to this object, and its memory should not wait for the collector.
        is_idle = time.time() - self._sources[0].stamp.modified / 1e9 > IDLE_SECONDS
        resume_at, self._reader = lines.resume_at if self._reader and not is_idle else None, None
        return reader.suspend(self._sources, resume_at, unfinished)

    def _feed(self, rows: list[JsonObject | None]) -> None:
        for number, row in enumerate(rows):
            if self._reader:
                self._reader.feed(rows[number:])
                break
            self._recognise(row)

    def _start(self, kind: type[SessionBuilder], before: LogIndex | None) -> SessionBuilder:
        self._reader = kind(self._texts, self._sources[0].path, self._rows_of)
        self._parse = row_parser(kind.row_type)
        if before:
            self._reader.resume(before)
        return self._reader

    def _recognise(self, row: JsonObject | None) -> None:
        kind = next((kind for kind in self._readers if row and kind.recognises(row)), None)
        if kind is None:
            self._strangers += not (row and any(kind.leaves(row) for kind in self._readers))
            self._leading.append(row)
            if self._strangers > MAX_LEADING_ROWS:
                raise _not_a_log()
            return
        self._start(kind, None).feed([row, *self._leading])

    def _rows_of(self, path: str | None) -> Iterator[JsonObject | None]:
        """The rows of another log, which this one then depends on."""
        try:
            is_new = path and all(path != source.path for source in self._sources)
            source = source_of(path) if path and is_new else _NOT_FOUND
        except OSError:
            source = _NOT_FOUND
        self._sources.append(source)
        self._announce(self._sources)
        return self._rows(source) if source.path else iter(())

    def _rows(self, source: Source) -> Iterator[JsonObject | None]:
        try:
            with open(source.path, "rb") as file:
                for batch in (lines := LogLines(file, source.stamp.size, (0, 0))):
                    yield from self._parse(batch)
                yield from filter(None, self._parse(lines.rest))
        except OSError, SlimtuiError, NotUtf8:
            yield None


def _joined(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """dsh compresses each row on its own, and rows are parsed faster in bulk."""
    batch: list[bytes] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        if (size := size + len(piece)) >= _BATCH_BYTES:
            yield b"".join(batch)
            batch, size = [], 0
    yield b"".join(batch)


def _not_a_log() -> SlimtuiError:
    return SlimtuiError(_("it does not begin as any agent's log does"))
