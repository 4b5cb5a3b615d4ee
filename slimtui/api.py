"""`slimtui.slim`: slimming for Python programs."""

import re
from collections.abc import Iterable, Mapping, Sequence

from slimtui.engines import COMMAND_ENGINE, get_engine
from slimtui.engines.base import Analysis
from slimtui.engines.context import CallDetails, Context, Exchange, FileChange, Origin
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.runtime import slim_result

Earlier = Slimmed | str | Mapping[str, object]

_TEXT_KEYS = ("tool", "command", "path", "old_text", "new_text")
_KEYS = ("text", "is_error", *_TEXT_KEYS)
_PATH_IN_AN_ENVELOPE = r"<path>(.+)</path>\n"


def slim(
    text: str | Sequence[str],
    engine: str = COMMAND_ENGINE,
    tool: str = "bash",
    command: str = "",
    options: Mapping[str, object] | None = None,
    intent: bool = False,
    note: str | None = None,
    content_type: str | None = None,
    *,
    context: Iterable[Earlier] | Earlier | None = None,
    path: str = "",
    is_error: bool = False,
) -> Slimmed:
    """Slim one tool result, given as a text or as a list of text blocks.

    `options` uses the names of cordis.patch.yml, and a bad one raises `SlimtuiError`.
    `note` is the recovery note for the markers. `path` is the file that a read reads.

    `context` is what the model still has, oldest first. Each item is an earlier return value of
    this function, a text that the model got from the same tool, or a dict with any of `text`,
    `tool`, `command`, `path`, `is_error` and, for an edit or a write, `old_text` and `new_text`.
    """
    chosen = get_engine(engine)
    settings = (
        chosen.defaults().with_values(options or {}).with_intent_and_type(intent, content_type)
    )
    items = [context] if isinstance(context, Slimmed | str | Mapping) else context or ()
    earlier = [_exchange_for(item, tool, str(index)) for index, item in enumerate(items)]
    own = _exchange(str(len(earlier)), text, tool, command, path, is_error)
    whole_context = Context(own.call, earlier)
    analysis = _WithNote(chosen.analyse(own.blocks, own.origin, whole_context), note, own)
    slimmed = slim_result(
        own.blocks, own.origin, settings, whole_context, analysis=analysis
    ).slimmed
    slimmed.exchange = Exchange(own.origin, own.call, slimmed.blocks)
    return slimmed


class _WithNote(Analysis):
    """The caller keeps the original itself, and only says where."""

    def __init__(self, analysis: Analysis, note: str | None, exchange: Exchange) -> None:
        self._analysis = analysis
        self._notes = [note] * len(exchange.blocks)

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        return self._analysis.select(settings, self._notes)


def _exchange_for(item: Earlier, tool: str, call_id: str) -> Exchange:
    if isinstance(item, str):
        return _exchange(call_id, item, tool)
    if isinstance(item, Slimmed) and (known := item.exchange):
        if known.call.id == call_id:
            return known
        return Exchange(known.origin, known.call._replace(id=call_id), known.blocks)
    if not isinstance(item, Mapping) or not _is_well_formed(item):
        message = _(
            "context takes results of slim, texts, or dicts with the keys {keys}; not {item}"
        )
        raise SlimtuiError(message.format(keys=", ".join(_KEYS), item=repr(item)[:80]))
    given = {key: str(item.get(key, "")) for key in _TEXT_KEYS}
    changes = []
    if "new_text" in item:
        changes.append(FileChange(given["path"], given["old_text"], given["new_text"]))
        tool = "edit" if given["old_text"] else "write"
    text = item.get("text", "")
    blocks = list(map(str, text)) if isinstance(text, list | tuple) else str(text)
    is_error = bool(item.get("is_error"))
    tool = given["tool"] or tool
    return _exchange(call_id, blocks, tool, given["command"], given["path"], is_error, changes)


def _is_well_formed(item: Mapping[str, object]) -> bool:
    text = item.get("text", "")
    texts = [*(text if isinstance(text, list | tuple) else [text])]
    texts += [item.get(key, "") for key in _TEXT_KEYS]
    return set(item) <= set(_KEYS) and all(isinstance(each, str) for each in texts)


def _exchange(
    call_id: str,
    text: str | Sequence[str],
    tool: str,
    command: str = "",
    path: str = "",
    is_error: bool = False,
    changes: Sequence[FileChange] = (),
) -> Exchange:
    blocks = [text] if isinstance(text, str) else list(text)
    if not path and blocks and (envelope := re.match(_PATH_IN_AN_ENVELOPE, blocks[0])):
        path = envelope[1]
    subject = command or path
    signature = repr((tool, command, path)) if subject else ""
    is_read = path and tool not in ("edit", "write") and not changes
    done = () if is_error else changes
    call = CallDetails(call_id, signature, subject, path if is_read else None, done)
    return Exchange(Origin(tool, command, is_error), call, blocks)
