"""What is kept of a log. These are stored as plain tuples, which `marshal` loads quickest."""

import marshal
from collections.abc import Iterator
from compression import zstd
from typing import Any, Final, NamedTuple

from slimtui.tokens.features import FEATURE_COUNT

Stamp = tuple[int, int, int, int]
"""A file's size, two change times and inode. For a session in a database, its size and version."""
NO_STAMP = (0, 0, 0, 0)
Counts = tuple[int | None, int | None, int | None, int, int, int, str, bool, float | None]
"""The fields of a `Usage`."""
Chunk = tuple[int, str | bytes]
"""Some texts: the first one's number, and their name in the cache or else the bytes themselves."""
RequestRecord = tuple[float | None, int, str, Counts]
"""The fields of a `Request`."""
CompactionRecord = tuple[Any, ...]
"""The fields of a `Compaction`."""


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
    origin: tuple[str, str, bool]
    time: float | None
    turn: int
    request: int
    text: int
    text_stats: tuple[Any, ...]
    slimmed_by: str | None
    notes: tuple[str | None, ...]
    approximate: bool


class SideRecord(NamedTuple):
    """A `SideRequest`, and how to tell a copy of it."""

    time: float | None
    model: str
    usage: Counts
    kind: str
    id: str
    """The same in every log that has it. If empty, it is a copy when `request` is."""
    request: int
    """The index of the last request before it."""


LABELS = (
    *("system", "tools", "instructions", "prompt", "injected", "reply", "reasoning"),
    *("result", "pruned", "summary", "image", "skill", "skill_description"),
)
ENTRY_FIELDS = (
    *("place", "label", "tokens", "turn", "first", "stop", "text", "result"),
    *("results_before", "results_until", "name"),
)
"""Entries are many, so they are rows of integers in one array, each followed by its features.

`place` is where an entry stood in the context; a replacement takes the place of what it replaces.
Requests are counted with the inherited ones. `stop`, `text` and `result` are -1 for none.
`name` is an index of `LogIndex.entry_names`.
"""
ENTRY_WIDTH = len(ENTRY_FIELDS) + FEATURE_COUNT
ENTRY_TYPE: Final = "i"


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
    position: tuple[int, int] | None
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
    side_requests: list[tuple[Any, ...]]
    compactions: list[CompactionRecord]
    prompts: list[tuple[float | None, int]]
    entry_names: list[str]
    tools: dict[str, tuple[int, ...]]
    """The features of each tool's definition, by name."""
    has_markers: bool
    """Whether any result has an engine's."""
    result_count: int
    sizes_by_tool: dict[str, tuple[int, int]]
    result_batches: list[bytes]
    requests: bytes
    entries: bytes
    state: bytes
    """What else the reader needs to go on."""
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

    def results(self) -> Iterator[tuple[Any, ...]]:
        """Each has the fields of a `ResultRecord`."""
        for batch in self.result_batches:
            yield from unpacked(batch)

    def plain(self) -> tuple[Any, ...]:
        plain = {"sources": plain_sources(self.sources), "seed": tuple(self.seed)}
        return tuple((self._asdict() | plain).values())

    @classmethod
    def from_plain(cls, values: tuple[Any, ...]) -> LogIndex:
        index = cls._make(values)
        return index._replace(
            sources=list(map(Source._make, index.sources)), seed=Seed._make(index.seed)
        )


def plain_sources(sources: list[Source]) -> list[Any]:
    return list(map(tuple, sources))


def packed(value: Any) -> bytes:
    return zstd.compress(marshal.dumps(value), -1)


def unpacked(data: bytes) -> Any:
    return marshal.loads(zstd.decompress(data))
