"""A file or a pipe as a store of one result."""

from pathlib import Path
from typing import NamedTuple

from slimtui.engines.base import TextStats
from slimtui.engines.context import Origin
from slimtui.engines.text.envelope import READ_SEPARATOR
from slimtui.engines.text_stats import measure_text
from slimtui.stores.deferred import Deferring
from slimtui.stores.model import NO_HOME, Call, Entry, EntryKind, Result, Session, Store
from slimtui.tokens.features import text_features

MAX_READ_LINE = 2000


class _Result(Deferring, Result):
    """A long text is on the screen before it has been measured."""


class _Session(Deferring, Session):
    pass


class _Literal(NamedTuple):
    text: str

    def load(self) -> list[str]:
        return [self.text]


def open_text(text: str, name: str, kind: str, command: str = "") -> Store:
    """`kind` is `read`, for a file as dsh's read tool would give it, or `generic`."""
    is_read = kind == "read"
    content = _Literal(_as_read(text, name) if is_read else text)
    origin = Origin("read" if is_read else "bash", command)
    call = Call(name, origin.tool, name, _Literal("{}"), name, name if is_read else None, None)
    unmeasured = TextStats(0, 0, 0, 1, "text", 0, 0)
    result = _Result(name, call, origin, None, 0, 0, content, unmeasured, content, 0)

    result.defer("text_stats", lambda: measure_text(content.load()))
    result.defer("logged_tokens", lambda: result.text_stats.tokens)

    def entries() -> list[Entry]:
        entry = Entry(EntryKind.RESULT, "result", result.logged_tokens, 0, 0, 0, content, result)
        entry.features, entry.results_before = text_features(content.load()), 1
        return [entry]

    session = _Session(name, Path(name), name, results=[result])
    session.defer("entries", entries)
    return Store([NO_HOME], name, [session])


def _as_read(text: str, name: str) -> str:
    if text.startswith("<path>") and READ_SEPARATOR in text:
        whole = text.rstrip("\r\n")
        if whole.endswith("</content>"):
            return whole
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    if max(map(len, lines), default=0) > MAX_READ_LINE:
        notice = f"... (line truncated to {MAX_READ_LINE} chars)"
        lines = [x if len(x) <= MAX_READ_LINE else x[:MAX_READ_LINE] + notice for x in lines]
    # One format call numbers the lines quicker than a loop.
    fields: list[int | str] = [0] * (2 * len(lines))
    fields[::2], fields[1::2] = range(1, len(lines) + 1), lines
    body = "%d: %s\n" * len(lines) % tuple(fields)
    footer = f"(End of file - total {len(lines)} lines)"
    return f"<path>{name}{READ_SEPARATOR}{body}\n{footer}\n</content>"
