"""What a shim and the live process say to each other: one JSON line each way, keys in camelCase.

A shim stays installed while slimtui is upgraded. So a new field needs a default, and any other
change a higher `PROTOCOL`.
"""

import json
from collections.abc import Sequence

from msgspec import Struct, ValidationError, convert, field, to_builtins

from slimtui.agents.live_files import PROTOCOL
from slimtui.engines.host import Host, Prune


class Fault(Exception):
    """Why the original goes through: a kind that `slimtui status` knows, and a detail."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


class _Record(Struct, rename="camel", kw_only=True, omit_defaults=True):
    pass


class History(_Record):
    """The calls and results that one model still has, as a change to what was last sent."""

    key: str
    kept: int = 0
    added: Sequence[list[str | bool]] = ()
    """Each is `["call", id, tool, arguments as JSON]` or `["result", id, failed, *texts]`."""
    forget: str | None = None
    """The key of another history, which the shim has let go."""


class HostLimits(_Record):
    """The agent's settings for what it later takes away. None leaves its default."""

    compacts_at: int | None = None
    compaction_keeps: int | None = None
    spill_bytes: int | None = None
    prune: tuple[int, int, int] | None = None
    """The most characters that are never pruned, and those kept of the head and the tail."""

    def over(self, host: Host) -> Host:
        spill = host.spill
        if spill and self.spill_bytes:
            spill = spill._replace(over_bytes=self.spill_bytes)
        return host._replace(
            compacts_at=self.compacts_at or host.compacts_at,
            compaction_keeps=self.compaction_keeps or host.compaction_keeps,
            spill=spill,
            prune=Prune(*self.prune) if self.prune else host.prune,
        )


class _Message(_Record, tag_field="kind", kw_only=True):
    language: str = "en"
    """The user's, when slimtui was switched on."""
    missed: int = 0
    """How many results have gone through without an answer since the last message."""


class Trial(_Message, tag="ping"):
    """From `on` and `status`: slim a sample and save it. It leaves nothing behind."""


class Start(_Message, tag="start"):
    """The agent is starting. The answer has the `tools` to add to it."""


class InSession(_Message, kw_only=True):
    session: str
    history: History
    cwd: str | None = None
    subagent: str | None = None
    """Its id, where subagents share the id of their session."""
    log: str = ""
    """The session's log file, where the agent names one."""
    running_since: float = 0
    """When the agent loaded the shim, in seconds since the epoch."""
    prompt_tokens: int = 0
    """The reported input of the latest request, cached tokens included."""
    limits: HostLimits = field(default_factory=HostLimits)


class NewResult(InSession, tag="result", kw_only=True):
    """The model is about to get a result. The answer's `texts`, if any, replace its text blocks."""

    call: str
    """The id of a call in the history."""
    texts: list[str]
    failed: bool = False
    tool: str | None = None
    awaits_saving: bool = False
    """The tool has cut it, and may save the whole only if no plugin changes the text."""
    plugins: Sequence[str | None] = ()
    """The names of those that are running."""


class NewCall(InSession, tag="call", kw_only=True):
    """A tool is about to run. The answer may have a `refusal`, or `arguments` to use instead."""

    tool: str
    arguments: str
    """As JSON."""


class UnreadFile(InSession, tag="unread", kw_only=True):
    """The agent refuses to change a file, as it forgot a slimmed read. See `is_unchanged`."""

    path: str


class MeasuredEntry(_Record):
    id: int | str
    """By which the shim finds it again."""
    tokens: int
    kind: str
    turn: int | None = None
    call: str | None = None
    """Set for a tool's result."""


class Measured(InSession, kw_only=True):
    """The context, by the agent's own count."""

    total_tokens: int
    message_tokens: int
    entries: list[MeasuredEntry]


class NextRequest(Measured, tag="request", kw_only=True):
    """Sent before each request while answers have `drops_results`. They give `replacements`."""

    turn: int


class ToolRun(Measured, tag="tool", kw_only=True):
    """The model calls one of the `tools` that slimtui added. The answer has its `text`."""

    name: str
    compactions: Sequence[int] = ()
    """The tokens that each removed, net of its summary."""


class Summary(InSession, tag="summary", kw_only=True):
    """The user asks how it stands. The answer has `text`, and a `warning` if one is due."""

    model: str = ""
    cache_lifetime: str | None = None
    """`5m` or `1h`."""
    cache_seconds_left: float | None = None
    """0 once it has expired; None if the agent cannot tell."""


type Message = Trial | Start | NewResult | NewCall | UnreadFile | NextRequest | ToolRun | Summary


class ToolSpec(_Record):
    """A tool that takes no arguments."""

    name: str
    description: str


class Replacement(_Record):
    entry: int | str
    texts: list[str]


class Answer(_Record):
    """An empty one changes nothing."""

    texts: list[str] | None = None
    refusal: str | None = None
    arguments: str | None = None
    is_unchanged: bool = False
    """The file still equals what the model was given."""
    text: str | None = None
    warning: str | None = None
    tools: Sequence[ToolSpec] = ()
    replacements: Sequence[Replacement] = ()
    drops_results: bool | None = None
    fault: tuple[str, str] | None = None
    restart: bool = False
    """The shim must end this process, and start another for its next message."""

    def encode(self) -> bytes:
        return f"{json.dumps(to_builtins(self))}\n".encode()


def read_message(line: bytes) -> Message:
    # msgspec's own parser refuses half a surrogate pair, which an agent's text can hold.
    fields = json.loads(line)
    if fields.get("protocol") != PROTOCOL:
        raise Fault("protocol")
    try:
        message: Message = convert(fields, Message)
    except ValidationError as error:
        raise Fault("shape", str(error)) from None
    return message
