"""One model of sessions, whichever agent wrote them. Nothing above this layer asks which did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from slimtui.engines.base import TextStats
from slimtui.engines.context import Origin

Progress = Callable[[int, int], None]
"""Told (done, total) often during long work. It may raise to cancel the work."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""


class Text(Protocol):
    """Text blocks that stay out of memory until they are wanted."""

    def load(self) -> list[str]:
        """Raises `SlimtuiError` if the text is gone from the disk. It is never another text."""


class Edit(NamedTuple):
    """One place that a successful edit or patch aimed at."""

    path: str
    """Spelled as `Call.path` is, so that equal files compare equal."""
    old_text: str


@dataclass(slots=True, eq=False)
class Call:
    id: str
    tool: str
    """As the log spells it."""
    subject: str
    """The command, path or pattern, cut to one short line."""
    arguments: Text
    """The arguments as one block of JSON."""
    signature: str
    """Equal for calls with the same tool and arguments, whatever the order of keys."""
    path: str | None
    """The file that a read reads, absolute and normalised."""
    edits: Callable[[], list[Edit]] | None
    """Loads what a successful edit aimed at; None for every other call."""


class Original(StrEnum):
    """Where `Result.text` came from."""

    LOGGED = "logged"
    """The log holds the text as the tool gave it."""
    SNAPSHOT = "snapshot"
    """The log holds slimmed text, and the snapshot's hash is right."""
    MISSING = "missing"
    CHANGED = "changed"
    """This and `MISSING`: only the slimmed text is left, and it is never slimmed again."""


class RecoveryRead(StrEnum):
    VERIFIED = "verified"
    UNVERIFIED = "unverified"


@dataclass(slots=True, eq=False)
class Result:
    """A tool result with its call. One without a call in the log has a call named `unknown`."""

    session_id: str
    """The session that holds it first; a fork's copy is marked `inherited`."""
    call: Call
    origin: Origin
    """The call as the engines see it: any agent's read is `read`, its shell `bash` or `pwsh`."""
    time: float | None
    """Seconds since the epoch."""
    turn: int
    request: int
    """The index in `Session.requests` of the request that made the call."""
    text: Text
    """The original, or the logged text where no original is left."""
    text_stats: TextStats
    logged: Text
    """What the model received."""
    logged_tokens: int
    original: Original = Original.LOGGED
    slimmed_by: str | None = None
    """The engine whose markers the logged text has."""
    logged_notes: tuple[str | None, ...] = ()
    """The recovery notes in those markers, by block."""
    approximate: bool = False
    """The host cut the text after plugins would have seen it."""
    inherited: bool = False
    recovery_read: RecoveryRead | None = None
    """Set if the call read a snapshot…"""
    recovers: str | None = None
    """…and this is the call id of the result which that snapshot holds."""
    same_id_before: int = 0
    """How many earlier results of the session have this call id: some providers reuse ids."""

    @property
    def key(self) -> tuple[str, str]:
        """The same for a result and for its copy in a fork, and across reloads."""
        call = f"{self.call.id}#{self.same_id_before}" if self.same_id_before else self.call.id
        return self.session_id, call


class EntryKind(StrEnum):
    RESULT = "result"
    REASONING = "reasoning"
    OTHER = "other"


@dataclass(slots=True, eq=False)
class Entry:
    """Something that stood in the model's context; requests `first` to `stop - 1` carried it."""

    kind: EntryKind
    label: str
    """What it is: system, tools, prompt, injected, reply, reasoning, result, pruned or summary."""
    tokens: int
    """As logged, by the plugin's estimate."""
    turn: int
    first: int
    stop: int
    text: Text | None = None
    result: Result | None = None
    """Set for a result as first appended; None for what a pruning left of it."""
    inherited: bool = False

    @property
    def sends(self) -> int:
        return self.stop - self.first


class Usage(NamedTuple):
    """Reported token counts; None where the log does not say."""

    hit: int | None
    miss: int | None
    """Input that was not read from the cache, cache writes included."""
    output: int | None


class Request(NamedTuple):
    """One answered request of the session's own."""

    time: float | None
    turn: int
    model: str
    usage: Usage


class Compaction(NamedTuple):
    kind: str
    """summary, prune or failed."""
    request: int
    """The index of the first request after it."""
    removed_tokens: int
    added_tokens: int
    usage: Usage | None = None
    """Of the summarising call, where it is reported apart from the requests."""


@dataclass(slots=True, eq=False)
class Session:
    id: str
    path: Path
    title: str = ""
    project: str = ""
    """The working directory."""
    started: float | None = None
    parent_id: str | None = None
    is_subagent: bool = False
    context_window: int | None = None
    requests: list[Request] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    """In log order, inherited ones included."""
    entries: list[Entry] = field(default_factory=list)
    """Ordered so that those which any one request carried are in that request's order."""
    compactions: list[Compaction] = field(default_factory=list)
    skipped_rows: int = 0
    gaps: list[str] = field(default_factory=list)
    """What could not be read or replayed, and so which figures are incomplete."""


@dataclass(slots=True, eq=False)
class Store:
    agent: str
    """dsh, claude, codex, or file for a plain text."""
    home: Path | None
    """The agent's home folder, where there is one."""
    label: str
    """What the header calls it."""
    sessions: list[Session]
    problems: list[str] = field(default_factory=list)
    """Logs that were skipped, each with its cause."""
    is_demo: bool = False
    snapshot_roots: list[Path] = field(default_factory=list)
    """The plugin's default root, then each configured `recovery.rootDir`. Any may be absent."""
    reopen: "Callable[[Progress], Store | None] | None" = field(default=None, repr=False)
    """For `opening.refresh`: the store as it is now, or None if nothing has changed."""

    @property
    def results(self) -> list[Result]:
        """Every result once, inherited history left out."""
        return [r for session in self.sessions for r in session.results if not r.inherited]
