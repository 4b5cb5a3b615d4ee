"""What is kept of a log. These are stored as plain tuples, which `marshal` loads quickest."""

from typing import Any, NamedTuple

Stamp = tuple[int, int, int, int]
"""A file's size, two change times and inode."""
Counts = tuple[int | None, int | None, int | None]
"""The fields of a `Usage`."""
Chunk = tuple[int, int | bytes, int, int]
"""Some texts: the first one's number, where they lie in the pack (or the bytes themselves, if it
could not be written), their size and their checksum."""


class ResultRecord(NamedTuple):
    """`arguments`, `edits` and `text` are the numbers of texts in the log's pack."""

    call_id: str
    namesakes: int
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
    sketch: tuple[Any, ...]
    slimmed_by: str | None
    notes: tuple[str | None, ...]
    approximate: bool


class EntryRecord(NamedTuple):
    """Requests are counted here with the inherited ones."""

    place: int
    """Where it stood in the context. A replacement takes the place of what it replaces."""
    label: str
    tokens: int
    turn: int
    first: int
    stop: int | None
    text: int
    result: int | None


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
    results: list[tuple[Any, ...]]
    state: bytes
    """The rest of the reader's attributes: entries, requests, and all that it needs to go on."""
    pack: str
    chunks: list[Chunk]
    texts: int
