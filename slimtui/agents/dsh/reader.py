"""DeepSeek Harness logs, formats 0 to 4."""

import re

from slimtui.agents.dsh import tools
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.gaps import DROPPED_UNLOGGED
from slimtui.stores.logs.builder import (
    INTRODUCTION,
    NO_USAGE,
    SKILL_LIST,
    SessionBuilder,
    images_in,
)
from slimtui.stores.logs.entries import NewEntry, total_tokens
from slimtui.stores.logs.rows import as_time, only_fields
from slimtui.stores.logs.usage_only import UsageOnly
from slimtui.stores.logs.values import (
    JsonObject,
    as_count,
    as_dict,
    as_dicts,
    as_text,
    of_type,
    text_blocks,
)
from slimtui.stores.model import Usage

NEWEST_FORMAT = 4

_DATA = (
    *("turn", "message", "content", "source", "provenance", "usage", "model", "header"),
    *("callId", "toolCallId", "isError", "name", "arguments", "contextWindow", "cwd"),
    *("title", "label", "provider", "inherited", "error", "sourceCommandId"),
)
"""The fields that are read. The others include large copies for dsh's own screens."""
_KNOWN_FAMILIES = {
    *("agent", "agent-preset", "approval", "assistant", "command", "compaction", "feedback"),
    *("goal", "hook", "image", "job", "llm", "model", "permission", "plan", "request", "sandbox"),
    *("schedule", "session", "session-log-deepseek", "skills", "step", "subagent", "team", "todo"),
    *("tool", "turn", "web", "workspace", "text-chunks", "reasoning-chunks", "tool-call-chunks"),
}
_LABELS = {
    "user": "prompt",
    "skill-invocation": "skill",
    "compact-checkpoint": "summary",
}
_FILE_START = r"^(?:Additional i|Updated i|I)nstructions from: "
_FILE = re.compile(rf"(?ms){_FILE_START}([^\n]+).*?(?={_FILE_START}|\Z)")
_DESCRIPTION = re.compile(r"(?m)^- `([^`\n]+)`.*\n?")
_SECTIONS = {
    "agent-instructions": ("instructions", _FILE, INTRODUCTION),
    "skill-catalog": ("skill_description", _DESCRIPTION, SKILL_LIST),
}
_SPILL = re.compile(r"\(Omitted \d+ bytes\. Full formatted result stored at: .*\)\s*\Z")
_SPILL_NOTICE_CHARS = 2000


class DshReader(SessionBuilder):
    agent = "dsh"
    interpret = staticmethod(tools.interpret)
    row_type = only_fields("type", "seq", "time", "surfaceOp", data=only_fields(*_DATA))
    frames_end_with_rows = True

    def start(self) -> None:
        self.has_header = False
        self.is_seeded = False
        self.seed_length = 0
        self.summary_usage: Usage | None = None
        self.compaction_start: float | None = None
        self.trigger = ""
        self.was_refused = False
        """Whether the latest request failed."""
        self.announced: set[str] = set()
        """The calls that the latest reply made."""

    @staticmethod
    def recognises(row: JsonObject) -> bool:
        # Another agent's header is alike, but for the name of its time.
        return row.get("type") == "session" and "id" in row and "timestamp" not in row

    def read(self, row: JsonObject) -> bool:
        if not self.has_header:
            self._header(row)
            return True
        known = self._event(row, as_text(row.get("type")))
        seq = as_count(row.get("seq"))
        if seq is not None and seq < self.seed_length:
            self.mark_inherited()
        return known

    def _header(self, row: JsonObject) -> None:
        version = row.get("version", 0)
        if version not in range(NEWEST_FORMAT + 1):
            message = _("it is in format {version}, and slimtui reads formats 0 to {newest}")
            raise SlimtuiError(message.format(version=repr(version)[:20], newest=NEWEST_FORMAT))
        self.has_header = True
        self.is_seeded = row.get("isSeeded") is True
        self.seed_length = as_count(row.get("seedLength")) or 0
        self.folder = as_text(row.get("cwd"))
        self.set_time(as_time(row.get("createdAt")))
        self.facts.update(
            id=as_text(row["id"]) or self.facts["id"],
            project=self.folder,
            parent_id=as_text(row.get("parentSession")) or None,
            is_subagent=row.get("origin") == "subagent",
        )

    def _event(self, row: JsonObject, kind: str) -> bool:
        data = as_dict(row.get("data"))
        # The oldest rows, and a user's messages, have their content directly in `data`.
        message = data.get("message", data)
        self.context.turn = as_count(data.get("turn")) or self.context.turn
        match kind:
            case "assistant/attempt":
                self.was_refused = True
            case "assistant/message":
                self.was_refused = False
                self._add_to_context(row, self._reply(row, data, message))
            case "tool/call":
                self._call(data)
            case "tool/result":
                self._result(row, message)
            case "user/message":
                self._add_to_context(row, self._user_message(row, data))
            case "system/message" | "developer/message":
                label = "system" if kind == "system/message" else "injected"
                self._add_to_context(row, self.message(label, message["content"]))
            case "request/header":
                self._request_header(data["header"])
            case "request/context":
                self.facts["context_window"] = as_count(data.get("contextWindow"))
            case "working-directory/change":
                self.folder = as_text(data["cwd"]) or self.folder
            case "session/title":
                self.set_title(as_text(data.get("title")))
            case "subagent/descriptor":
                self.set_title(as_text(data.get("label")))
                self.facts["subagent_kind"] = as_text(data.get("provider"))
            case "compaction/start":
                self.compaction_start = as_time(row.get("time"))
                automatic = "overflow" if self.was_refused else "auto"
                self.trigger = "manual" if data.get("sourceCommandId") else automatic
            case "session/end-seed" if self.is_seeded and data.get("inherited") is True:
                self.mark_inherited()
            case "compaction/summary":
                self.set_time(as_time(row.get("time")))
                self.summary_usage = usage = _usage(data)
                self.add_side_request("compaction", usage, as_text(data.get("model")))
            case "compaction/end" if data.get("error"):
                self._end_compaction("failed", row, 0, 0)
            case _ if "surfaceOp" in row:
                # A later replacement may name it.
                self._add_to_context(row, self.message("injected", as_dict(message).get("content")))
                return False
            case _:
                return kind.partition("/")[0] in _KNOWN_FAMILIES
        return True

    def _user_message(self, row: JsonObject, data: JsonObject) -> list[NewEntry]:
        label, source = _label(row, data), as_dict(data.get("source"))
        if source.get("kind") in _SECTIONS:
            label, section, rest = _SECTIONS[source["kind"]]
            return self.sections(label, "\n".join(text_blocks(data["content"])), section, rest)
        if label == "prompt" and not _replaces(row):
            self.set_time(as_time(row.get("time")))
            self.add_prompt()
        return self.message(
            label, data["content"], as_text(source.get("name")) * (label == "skill")
        )

    def _request_header(self, header: JsonObject) -> None:
        self.model = as_text(as_dict(header.get("config")).get("model")) or self.model
        if system := self.recurring_entries("system", text_blocks(header.get("system"))):
            self.context.set_standing("system", system)
        self.context.set_standing("tools", self.tool_entries(as_dicts(header.get("tools"))))

    def _reply(self, row: JsonObject, data: JsonObject, message: JsonObject) -> list[NewEntry]:
        blocks = as_dicts(message["content"])
        calls = of_type(blocks, "tool-call")
        said = text_blocks([block for block in blocks if block.get("type") != "reasoning"])
        said += [as_text(call.get(key)) for call in calls for key in ("name", "arguments")]
        if not _replaces(row):
            source = as_dict(message.get("source") or message.get("provenance"))
            self.model = as_text(source.get("model")) or self.model
            self.set_time(as_time(row.get("time")))
            self.add_request(_usage(data))
            # A fork that was cut before `tool/call` still gets a result.
            self.announced = {as_text(call.get("id")) for call in calls}
            for call in calls:
                self.add_call(as_text(call.get("id")), call.get("name"), call.get("arguments"))
        thoughts = text_blocks(of_type(blocks, "reasoning"))
        return self.reply(thoughts, said)

    def _call(self, data: JsonObject) -> None:
        call_id = as_text(data["callId"])
        if call_id in self.announced:
            self.announced.remove(call_id)
            self.open_calls.pop(call_id, None)
        self.add_call(call_id, data.get("name"), data.get("arguments"))

    def _result(self, row: JsonObject, message: JsonObject) -> None:
        wrappers = of_type(message["content"], "tool-result")
        body = wrappers[0] if wrappers else message
        blocks, images = text_blocks(body.get("content")), images_in(body.get("content"))
        if _replaces(row):
            replaced = self._replaced(row)
            whole = self.context.result_at(replaced[0]) if replaced else -1
            self._add_to_context(row, self.entries("pruned", blocks, whole) + images)
            return
        self.set_time(as_time(row.get("time")))
        source = as_dict(message.get("source")) or message
        call_id = as_text(source.get("callId") or body.get("toolCallId"))
        failed = body.get("isError") is True
        self.add_result(call_id, blocks, failed, images, as_count(row.get("seq")))

    def _replaced(self, row: JsonObject) -> list[int]:
        span = row["surfaceOp"]
        first = self.context.position_of(as_count(span.get("startSeq", span.get("start"))))
        last = self.context.position_of(as_count(span.get("endSeq", span.get("end"))))
        return [] if first is None or last is None else self.context.between(first, last)

    def _add_to_context(self, row: JsonObject, entries: list[NewEntry]) -> None:
        seq = as_count(row.get("seq"))
        if not _replaces(row):
            self.context.append(entries, seq)
            return
        removed = 0
        if positions := self._replaced(row):
            removed = self.context.replace(positions, entries, seq)
        else:
            self.note_gap(DROPPED_UNLOGGED)
            self.context.append(entries, seq)
        if row["type"] == "tool/result":
            self.add_compaction("prune", removed, total_tokens(entries))
        elif row["type"] == "user/message" and _label(row, row["data"]) == "summary":
            self._end_compaction("summary", row, removed, total_tokens(entries))

    def _end_compaction(self, kind: str, row: JsonObject, removed: int, added: int) -> None:
        self.set_time(as_time(row.get("time")))
        start, usage = self.compaction_start, self.summary_usage
        seconds = self.time - start if self.time and start else None
        self.add_compaction(kind, removed, added, usage, seconds=seconds, trigger=self.trigger)
        self.summary_usage = self.compaction_start = None

    def is_session(self) -> bool:
        return True

    def is_cut_late(self, blocks: list[str]) -> bool:
        return any(_SPILL.search(block[-_SPILL_NOTICE_CHARS:]) for block in blocks)


class DshUsageReader(UsageOnly, DshReader):
    pass


def _replaces(row: JsonObject) -> bool:
    return isinstance(row.get("surfaceOp"), dict)


def _label(row: JsonObject, message: JsonObject) -> str:
    source = as_dict(message.get("source"))
    is_summary = source.get("plugin") == "compact" or _replaces(row)
    return _LABELS.get(as_text(source.get("kind")), "summary" if is_summary else "injected")


def _usage(data: JsonObject) -> Usage:
    """Some providers leave out a cache figure that is zero."""
    usage = as_dict(data.get("usage"))
    if not usage:
        return NO_USAGE
    hit, miss = as_count(usage.get("cacheReadTokens")), as_count(usage.get("inputTokens"))
    written = as_count(usage.get("cacheWriteTokens")) or 0
    if miss is not None:
        hit, miss = hit or 0, miss + written
    reasoning = as_count(usage.get("reasoningTokens")) or 0
    return Usage(hit, miss, as_count(usage.get("outputTokens")), written, 0, reasoning)
