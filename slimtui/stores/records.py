"""What is kept of a log. These are stored as plain tuples, which `marshal` loads quickest."""

import marshal
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from slimtui.stores.zstd import zstd
from slimtui.tokens.features import FEATURE_COUNT

Stamp = tuple[int, int, int, int]
"""A file's size, two change times and inode."""
Counts = tuple[Any, ...]
"""The fields of a `Usage`."""
Chunk = tuple[int, int | bytes, int, int]
"""Some texts: the first one's number, where they lie in the pack (or the bytes themselves, if it
could not be written), their size and their checksum."""


class ResultRecord(NamedTuple):
    """`arguments`, `edits` and `text` are the numbers of texts in the log's pack."""

    call_id: str
    same_id_before: int
    tool: str
    subject: str
    arguments: int
    signature: str
    path: str | None
    edits: int | None
    origin: tuple[str, str, bool]
    time: float | None
    turn: int
    request: int
    text: int
    text_stats: tuple[Any, ...]
    slimmed_by: str | None
    notes: tuple[str | None, ...]
    approximate: bool


LABELS = (
    *("system", "tools", "prompt", "injected", "reply", "reasoning"),
    *("result", "pruned", "summary"),
)
ENTRY_FIELDS = ("place", "label", "tokens", "turn", "first", "stop", "text", "result", "a", "b")
ENTRY_FIELDS += ("feature",) * FEATURE_COUNT  # type: ignore[assignment]
"""Entries are many, so they are rows of integers in one array.

`place` is where an entry stood in the context; a replacement takes the place of what it replaces.
Requests are counted with the inherited ones. `stop` and `result` are -1 where there is none.
"""
ENTRY_TYPE: Final = "i"


class Digest(NamedTuple):
    """A log as far as it has been read."""

    stamp: Stamp
    fingerprint: int
    """Of the bytes that were there, to tell a longer log from another one."""
    position: tuple[int, int]
    unfinished: bool
    """Whether a half-written row follows `position`."""
    agent: str
    facts: dict[str, Any]
    """Fields of the `Session`."""
    gaps: dict[str, int]
    """Untranslated messages, each with its count."""
    seed: tuple[int, int, int, int]
    """How many requests, results, entries and compactions the log says it inherited."""
    request_ids: list[str]
    """Empty, or one for each request, by which a copy in another log is known."""
    ended: float
    has_markers: bool
    """Whether any result has a plugin's."""
    result_batches: list[bytes]
    """Compressed, or they would double what the `Result` objects take."""
    replay: bytes
    """The entries, requests and compactions."""
    state: bytes
    """What else the reader needs to go on."""
    pack: str
    chunks: list[Chunk]
    texts: int

    def results(self) -> Iterator[tuple[Any, ...]]:
        """Each has the fields of a `ResultRecord`."""
        for batch in self.result_batches:
            yield from unpacked(batch)


def packed(value: list[Any]) -> bytes:
    return zstd.compress(marshal.dumps(value), 1)


def unpacked(data: bytes) -> list[Any]:
    value: list[Any] = marshal.loads(zstd.decompress(data))
    return value
