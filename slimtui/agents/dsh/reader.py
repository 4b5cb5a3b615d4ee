"""DeepSeek Harness logs, formats 0 to 4."""

import re

from slimtui.agents.dsh.tools import interpret
from slimtui.engines.markers import note_in, slimmed_by
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.logs.builder import NO_SUCH_NODE, Part, SessionBuilder, weight
from slimtui.stores.logs.calls import Meaning
from slimtui.stores.logs.values import (
    Row,
    as_count,
    as_row,
    as_rows,
    as_text,
    as_time,
    text_blocks,
    to_json,
)
from slimtui.stores.pack import PackWriter
from slimtui.stores.records import Counts

NEWEST_FORMAT = 4

_KNOWN_FAMILIES = {
    *("agent", "approval", "assistant", "compaction", "job", "llm", "permission", "request"),
    *("sandbox", "session", "step", "subagent", "todo", "tool", "turn"),
    *("text-chunks", "reasoning-chunks", "tool-call-chunks"),
}
_SPILL = re.compile(r"\(Omitted \d+ bytes\. Full formatted result stored at: .*\)\s*\Z")
_SPILL_NOTICE_CHARS = 2000


class DshReader(SessionBuilder):
    agent = "dsh"

    def __init__(self, pack: PackWriter, name: str) -> None:
        super().__init__(pack, name)
        self.has_header = False
        self.is_seeded = False
        self.seed_length = 0
        self.summary_usage: Counts | None = None
        self.announced: set[str] = set()
        """The calls that the latest reply made."""

    @staticmethod
    def recognises(row: Row) -> bool:
        return row.get("type") == "session" and "id" in row

    def read(self, row: Row) -> bool:
        if not self.has_header:
            self._header(row)
            return True
        known = self._event(row, as_text(row.get("type")))
        seq = as_count(row.get("seq"))
        if seq is not None and seq < self.seed_length:
            self.mark_inherited()
        return known

    def _header(self, row: Row) -> None:
        version = row.get("version", 0)
        if version not in range(NEWEST_FORMAT + 1):
            message = _("it is in format {version}, and slimtui reads formats 0 to {newest}")
            raise SlimtuiError(message.format(version=repr(version)[:20], newest=NEWEST_FORMAT))
        self.has_header = True
        self.is_seeded = row.get("isSeeded") is True
        self.seed_length = as_count(row.get("seedLength")) or 0
        self.set_time(as_time(row.get("createdAt")))
        self.facts.update(
            id=as_text(row["id"]) or self.facts["id"],
            project=as_text(row.get("cwd")),
            parent_id=as_text(row.get("parentSession")) or None,
            is_subagent=row.get("origin") == "subagent",
        )

    def _event(self, row: Row, kind: str) -> bool:
        data = as_row(row.get("data"))
        self.turn = as_count(data.get("turn")) or self.turn
        match kind:
            case "assistant/message":
                self._place(row, self._reply(row, data))
            case "tool/call":
                self._call(data)
            case "tool/result":
                self._place(row, self._result(row, data["message"]))
            case "user/message":
                self._place(row, self.part(_label(row, data), text_blocks(data["content"])))
            case "system/message" | "developer/message":
                label = "system" if kind == "system/message" else "injected"
                blocks = text_blocks(data.get("message", data)["content"])
                self._place(row, self.part(label, blocks))
            case "request/header":
                header = data["header"]
                self.model = as_text(as_row(header.get("config")).get("model")) or self.model
                self.set_standing("system", text_blocks(header.get("system")))
                self.set_standing("tools", list(map(to_json, as_rows(header.get("tools")))))
            case "request/context":
                self.facts["context_window"] = as_count(data.get("contextWindow"))
            case "session/title":
                self.set_title(as_text(data.get("title")))
            case "subagent/descriptor":
                self.set_title(as_text(data.get("label")))
            case "session/end-seed" if self.is_seeded and data.get("inherited") is True:
                self.mark_inherited()
            case "compaction/summary":
                self.summary_usage = _usage(data)
            case "compaction/end" if data.get("error"):
                self.add_compaction("failed", 0, 0, self.summary_usage)
                self.summary_usage = None
            case _ if "surfaceOp" in row:
                # A later replacement may name it.
                blocks = text_blocks(as_row(data.get("message", data)).get("content"))
                self._place(row, self.part("injected", blocks))
                return False
            case _:
                return kind.partition("/")[0] in _KNOWN_FAMILIES
        return True

    def _reply(self, row: Row, data: Row) -> list[Part]:
        message = data["message"]
        blocks = as_rows(message.get("content"))
        calls = [block for block in blocks if block.get("type") == "tool-call"]
        said = text_blocks([block for block in blocks if block.get("type") != "reasoning"])
        said += [as_text(call.get(key)) for call in calls for key in ("name", "arguments")]
        if not _replaces(row):
            self.model = as_text(as_row(message.get("source")).get("model")) or self.model
            self.set_time(as_time(row.get("time")))
            self.add_request(_usage(data))
            # A fork that was cut before `tool/call` still gets a result.
            self.announced = {as_text(call.get("id")) for call in calls}
            for call in calls:
                self.add_call(as_text(call.get("id")), call.get("name"), call.get("arguments"))
        thoughts = text_blocks([block for block in blocks if block.get("type") == "reasoning"])
        parts = [part for thought in thoughts for part in self.part("reasoning", [thought])]
        return parts + self.part("reply", said)

    def _call(self, data: Row) -> None:
        call_id = as_text(data["callId"])
        if call_id in self.announced:
            self.announced.remove(call_id)
            self.open_calls.pop(call_id, None)
        self.add_call(call_id, data.get("name"), data.get("arguments"))

    def _result(self, row: Row, message: Row) -> list[Part]:
        wrappers = [b for b in as_rows(message["content"]) if b.get("type") == "tool-result"]
        body = wrappers[0] if wrappers else message
        blocks = text_blocks(body.get("content"))
        if _replaces(row):
            return self.part("pruned", blocks)
        self.set_time(as_time(row.get("time")))
        call_id = as_row(message.get("source")).get("callId") or body.get("toolCallId")
        return self.result(as_text(call_id), blocks, body.get("isError") is True)

    def _place(self, row: Row, parts: list[Part]) -> None:
        seq = as_count(row.get("seq"))
        if not _replaces(row):
            self.append(parts, seq)
            return
        span = row["surfaceOp"]
        start = self.index_of(as_count(span.get("startSeq", span.get("start"))))
        last = self.index_of(as_count(span.get("endSeq", span.get("end"))))
        if start is None or last is None or last < start:
            self.note_gap(NO_SUCH_NODE)
            self.append(parts, seq)
            removed = 0
        else:
            removed = self.replace(start, last + 1, parts, seq)
        if row["type"] == "tool/result":
            self.add_compaction("prune", removed, weight(parts), None)
        elif row["type"] == "user/message" and _label(row, row["data"]) == "summary":
            self.add_compaction("summary", removed, weight(parts), self.summary_usage)
            self.summary_usage = None

    def understand(self, tool: str, arguments: Row, blocks: list[str], failed: bool) -> Meaning:
        return interpret(tool, arguments, self.facts["project"], blocks, failed)

    def traces(self, blocks: list[str]) -> tuple[str | None, tuple[str | None, ...], bool]:
        engine = slimmed_by(blocks)
        notes = tuple(map(note_in, blocks)) if engine else ()
        return engine, notes, any(_SPILL.search(block[-_SPILL_NOTICE_CHARS:]) for block in blocks)


def _replaces(row: Row) -> bool:
    return isinstance(row.get("surfaceOp"), dict)


def _label(row: Row, message: Row) -> str:
    source = as_row(message.get("source"))
    if source.get("kind") == "user":
        return "prompt"
    is_checkpoint = source.get("kind") == "compact-checkpoint" or source.get("plugin") == "compact"
    return "summary" if is_checkpoint or _replaces(row) else "injected"


def _usage(data: Row) -> Counts:
    usage = as_row(data.get("usage"))
    miss = as_count(usage.get("inputTokens"))
    if miss is not None:
        miss += as_count(usage.get("cacheWriteTokens")) or 0
    return as_count(usage.get("cacheReadTokens")), miss, as_count(usage.get("outputTokens"))


READER = DshReader
