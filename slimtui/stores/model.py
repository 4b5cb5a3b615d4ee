"""One model of sessions, whichever agent wrote them. Nothing above this layer asks which did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from slimtui.engines.base import TextStats
from slimtui.engines.context import CallDetails, FileChange, Origin

Progress = Callable[[int, int], None]
"""Told (done, total) often during long work. It may raise to cancel the work."""

NEVER = 2**31 - 1


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""


def ignore(news: object) -> None:
    """The listener of a caller that has none."""


class Home(NamedTuple):
    """Whose sessions some are, and so under which settings they run."""

    agent: str
    """A name for `get_agent`."""
    folder: Path | None = None
    """None for logs that lie in no home of that agent."""


NO_HOME = Home("")
"""Of a text that no agent logged."""


class Text(Protocol):
    """Text blocks that stay out of memory until they are wanted."""

    def load(self) -> list[str]:
        """Raises `SlimtuiError` if the text is gone from the disk. It is never another text."""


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
    """The file that the result shows, if it shows just one; absolute and normalised."""
    changes: Callable[[], list[FileChange]] | None
    """Loads what a successful edit or write changed; None for every other call."""
    other_reads: tuple[str, ...] = ()
    """The files that a script or a chain of commands read."""

    @property
    def reads(self) -> tuple[str, ...]:
        """Every file whose text is in the result, spelled as `path` is."""
        return (self.path,) if self.path else self.other_reads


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
    project: str = ""
    """The session's working directory."""
    home: Home = NO_HOME

    @property
    def failed(self) -> bool:
        """Whether the log says that the call failed."""
        return self.origin.is_error

    @property
    def key(self) -> tuple[str, str]:
        """The same for a result and for its copy in a fork, and across reloads."""
        call = f"{self.call.id}#{self.same_id_before}" if self.same_id_before else self.call.id
        return self.session_id, call

    def details(self) -> CallDetails:
        """What `Agent.describe_call` gives for this call in a running agent."""
        call = self.call
        changes = tuple(call.changes()) if call.changes else ()
        return CallDetails(call.id, call.signature, call.subject, call.path, changes, self.time)


class EntryKind(StrEnum):
    RESULT = "result"
    REASONING = "reasoning"
    OTHER = "other"


@dataclass(slots=True, eq=False)
class Entry:
    """Something that stood in the model's context; requests `first` to `stop - 1` carried it.

    What leaves the context and comes back, as on a return to an abandoned branch, has two entries.
    """

    kind: EntryKind
    label: str
    """What it is: system, tools, instructions, skill_description (its line in the list of skills),
    skill (one that was loaded), prompt (typed by the user, or a subagent's task), injected, reply,
    reasoning, result, pruned, summary, or image, which has no text."""
    tokens: int
    """As logged, by the plugin's estimate."""
    turn: int
    first: int
    stop: int
    text: Text | None = None
    result: Result | None = None
    """Set for a whole result; None for what a pruning left of it…"""
    inherited: bool = False
    remains_of: Result | None = None
    """…which has this instead."""
    features: Sequence[int] = ()
    """Of the logged text, for `slimtui.tokens`."""
    results_before: int = 0
    """How many of `Session.results` had arrived when it entered the context…"""
    results_until: int = NEVER
    """…and when it left."""
    name: str = ""
    """An instruction file's path, a skill's name, or words for other instructions, for `_`."""

    @property
    def sends(self) -> int:
        return self.stop - self.first


class Usage(NamedTuple):
    """Reported token counts; None where the log does not say."""

    hit: int | None
    miss: int | None
    """Input that was not read from the cache, cache writes included."""
    output: int | None
    write_5m: int = 0
    """The part of `miss` that was written to the cache for five minutes, or for an unnamed time."""
    write_1h: int = 0
    reasoning: int = 0
    """The part of `output` that is reported as reasoning."""
    tier: str = ""
    """The service tier unless it is the standard one: `fast`, `flex` or another of a provider's."""
    is_regional: bool = False
    """Whether it was served in one region, at a surcharge."""
    cost: float | None = None
    """In dollars, where the log has it. It is used only for a model without a price."""

    @property
    def input(self) -> int:
        return (self.hit or 0) + (self.miss or 0)


class Request(NamedTuple):
    """One answered request of the session's own, with the context that `entries` replays."""

    time: float | None
    turn: int
    model: str
    usage: Usage


class SideRequest(NamedTuple):
    """A request that was billed, but did not carry the replayed context."""

    time: float | None
    model: str
    usage: Usage
    kind: str
    """advisor, subagent (one whose own log is gone), compaction or other."""


class Prompt(NamedTuple):
    """One that the user typed. A subagent has none."""

    time: float | None
    request: int
    """The index of the first request after it."""


class ToolDefinition(NamedTuple):
    name: str
    """As `Call.tool` spells it."""
    features: Sequence[int]


class Compaction(NamedTuple):
    kind: str
    """summary, prune or failed."""
    request: int
    """The index of the first request after it."""
    removed_tokens: int
    added_tokens: int
    usage: Usage | None = None
    """Of the summarising call, where it is reported. That call is among the side requests."""
    time: float | None = None
    """When it ended."""
    seconds: float | None = None
    """How long it took."""
    trigger: str = ""
    """auto, manual, or overflow after a refused prompt; empty if the log does not say."""
    reported_tokens: int | None = None
    """The size of the prompt before it, as the agent reported it."""
    is_encrypted: bool = False
    """If not, the summary is the `summary` entry whose `first` is `request`."""


class SessionCache:
    """A private place for figures derived from one session. It lives and dies with the log.

    This one keeps nothing, as for a session with no log behind it.
    """

    def load(self, name: str) -> Any:
        """What was saved under `name` for this `Session.identity`, else None."""

    def save(self, name: str, value: Any) -> None:
        """Keep a value of plain data and named tuples. Failing to is no error."""


@dataclass(slots=True, eq=False)
class Session:
    """The lists of a session that was read from a log are built when they are first used."""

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
    side_requests: list[SideRequest] = field(default_factory=list)
    tools: list[ToolDefinition] = field(default_factory=list)
    """Every tool that was ever offered, as last defined; empty if the log does not say."""
    ended: float | None = None
    inherits_from: frozenset[str] = frozenset()
    """The ids of the sessions that first hold its inherited results."""
    identity: str = ""
    """Changes whenever anything in the session may have; empty if there is no log behind it."""
    cache: SessionCache = field(default_factory=SessionCache, repr=False)
    home: Home = NO_HOME
    subagent_kind: str = ""
    """A subagent's type or role, such as Explore; empty if the log does not say."""
    prompts: list[Prompt] = field(default_factory=list)
    """Inherited ones are left out."""

    @property
    def request_count(self) -> int:
        return len(self.requests)

    @property
    def result_count(self) -> int:
        """Inherited ones are left out."""
        return sum(not result.inherited for result in self.results)

    @property
    def sizes_by_tool(self) -> dict[str, tuple[int, int]]:
        """By `Call.tool`, the number of its own results and the tokens of the largest."""
        sizes: dict[str, tuple[int, int]] = {}
        for result in self.results:
            if not result.inherited:
                count_result(sizes, result.call.tool, result.text_stats.tokens)
        return sizes


def count_result(sizes: dict[str, tuple[int, int]], tool: str, tokens: int) -> None:
    count, largest = sizes.get(tool, (0, 0))
    sizes[tool] = count + 1, max(largest, tokens)


@dataclass(slots=True, eq=False)
class Store:
    homes: list[Home]
    """At least one, those with the most sessions first."""
    label: str
    """What the header calls it."""
    sessions: list[Session]
    problems: list[str] = field(default_factory=list)
    """Logs that were skipped, each with its cause."""
    is_demo: bool = False
    snapshot_roots: list[Path] = field(default_factory=list)
    """The folders that may hold its originals. Any may be absent."""
    reopen: Callable[[Progress], Store | None] | None = field(default=None, repr=False)
    """For `opening.refresh`: the store as it is now, or None if nothing has changed."""
    log_roots: list[Path] = field(default_factory=list)
    """The folders in which its logs are looked for, or the one log. Any may be absent."""
    paths: list[Path] = field(default_factory=list)
    """The homes, folders or logs that were opened."""
    open_again: Callable[[], Store] | None = field(default=None, repr=False)
    """It can be sent to another process, where it gives the same store from the cache."""
    gaps: list[str] = field(default_factory=list)
    """The sessions' gaps, once for each cause and with their counts added up."""
    losses: list[str] = field(default_factory=list)
    """Those of the gaps that may leave requests or results uncounted."""

    @property
    def is_plain_text(self) -> bool:
        return self.homes == [NO_HOME]

    @property
    def results(self) -> list[Result]:
        """Every result once, inherited history left out."""
        return [r for session in self.sessions for r in session.results if not r.inherited]


def bare_id(session_id: str) -> str:
    """Without the start that all of an agent's ids have."""
    return session_id.removeprefix("session-").removeprefix("ses_")
