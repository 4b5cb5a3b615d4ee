"""What is kept of a log."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from slimtui.engines.base import TextStats
from slimtui.engines.context import Origin
from slimtui.stores.model import Compaction, Prompt, SideRequest
from slimtui.stores.packing import unpacked


class Chunk(NamedTuple):
    """Some of a log's texts."""

    first: int
    """The first one's number."""
    where: str | bytes
    """Their name in the cache, or else the bytes themselves."""


class Stamp(NamedTuple):
    """Of a file. A session in a database has its version for `modified`."""

    size: int = 0
    modified: int = 0
    changed: int = 0
    inode: int = 0


NO_STAMP = Stamp()


class Source(NamedTuple):
    """A file as it was when it was read."""

    path: str
    """Empty for a log that was looked for in vain."""
    stamp: Stamp
    checksum: int
    """Of all its bytes."""
    is_verified: bool = True
    """False if it was taken to have only grown, without a look at all of the old bytes."""


class ResultRecord(NamedTuple):
    """`arguments`, `changes` and `text` are the numbers of texts in the log."""

    call_id: str
    same_id_before: int
    tool: str
    subject: str
    arguments: int
    signature: str
    path: str | None
    other_reads: tuple[str, ...]
    changes: int | None
    origin: Origin
    time: float | None
    turn: int
    request: int
    text: int
    text_stats: TextStats
    slimmed_by: str | None
    notes: tuple[str | None, ...]
    approximate: bool

    @property
    def call(self) -> tuple[str, int]:
        return self.call_id, self.same_id_before


class SideRecord(NamedTuple):
    """A `SideRequest`, and how to tell a copy of it."""

    side_request: SideRequest
    id: str
    """The same in every log that has it. If empty, it is a copy when `request` is."""
    request: int
    """The index of the last request before it."""


class Seed(NamedTuple):
    """How much a log says that it inherited."""

    requests: int = 0
    results: int = 0
    entries: int = 0
    compactions: int = 0


class LogIndex(NamedTuple):
    """A log as far as it has been read. The large parts stay packed until they are wanted."""

    sources: list[Source]
    """The log, then any others that it takes its history from."""
    tail_checksum: int
    resume_at: tuple[int, int] | None
    """Where reading can go on; None if it must start again."""
    unfinished: bool
    """Whether a half-written row follows."""
    agent: str
    """Empty if it holds no conversation."""
    facts: dict[str, Any]
    """Fields of the `Session`."""
    is_session: bool
    is_supplement: bool
    """Whether it only lists side requests of the session that is its parent."""
    gaps: dict[str, int]
    """Untranslated messages, each with its count."""
    seed: Seed
    request_ids: list[str]
    """One for each request, by which a copy in another log is known; empty if there is none."""
    other_ids: list[str]
    """Further ids that a copy of one of its requests may have."""
    copies_without_parent: bool
    """Whether it may repeat the requests of a log that it does not name."""
    side_requests: list[SideRecord]
    compactions: list[Compaction]
    prompts: list[Prompt]
    tools: dict[str, tuple[int, ...]]
    """The features of each tool's definition, by name."""
    has_markers: bool
    """Whether any result has an engine's."""
    result_count: int
    sizes_by_tool: dict[str, tuple[int, int]]
    result_batches: list[bytes]
    """Pickled: every opening reads those of forks, and would wait for msgspec to load."""
    requests: bytes
    entries: bytes
    state: bytes
    """What else the reader needs to go on. The cache has it apart, since it is seldom wanted."""
    generation: str
    """A name in the cache, which stands there until the log is rewritten."""
    chunks: list[Chunk]
    text_count: int

    @property
    def stamp(self) -> Stamp:
        return self.sources[0].stamp

    @property
    def has_all_sources(self) -> bool:
        return all(source.path for source in self.sources)

    def results(self) -> Iterator[ResultRecord]:
        for batch in self.result_batches:
            yield from unpacked(batch)
