"""Claude Code logs."""

from slimtui.agents.claude.tools import interpret
from slimtui.stores.logs.builder import NO_USAGE, SessionBuilder, weight
from slimtui.stores.logs.calls import Meaning
from slimtui.stores.logs.values import Row, as_count, as_row, as_rows, as_text, as_time, text_blocks
from slimtui.stores.pack import PackWriter
from slimtui.stores.records import Counts

_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_BOOKKEEPING = {
    *("agent-name", "attachment", "file-history-snapshot", "last-prompt", "mode"),
    *("permission-mode", "pr-link", "progress", "queue-operation", "worktree-state"),
}
_INJECTED = (
    *("<command-", "<local-command-", "<system-reminder>", "<task-notification>"),
    *("<bash-stdout>", "[Request interrupted"),
)
_UUID_CHARS = 36


class ClaudeReader(SessionBuilder):
    agent = "claude"

    def __init__(self, pack: PackWriter, name: str) -> None:
        super().__init__(pack, name)
        self.folder = ""
        self.replies: dict[str, int] = {}
        self.seen_rows: set[str] = set()
        self.has_own_title = False

    @staticmethod
    def recognises(row: Row) -> bool:
        is_message = row.get("type") in ("user", "assistant") and "message" in row
        return is_message or any(key in row for key in ("sessionId", "parentUuid", "leafUuid"))

    def read(self, row: Row) -> bool:
        kind = as_text(row.get("type"))
        if kind in _TITLES:
            if kind == "custom-title" or not self.has_own_title:
                self.set_title(as_text(row.get(_TITLES[kind])))
                self.has_own_title = kind == "custom-title"
            return True
        if kind not in ("user", "assistant", "system"):
            return kind in _BOOKKEEPING
        if len(uuid := as_text(row.get("uuid"))) == _UUID_CHARS:
            if uuid in self.seen_rows:
                return True
            self.seen_rows.add(uuid)
        self.set_time(as_time(row.get("timestamp")))
        self.folder = as_text(row.get("cwd")) or self.folder
        self.facts["project"] = self.facts["project"] or self.folder
        if kind == "system":
            self._system(row)
            return True
        if row.get("isSidechain") is True and not self.entries:
            parent = as_text(row.get("sessionId"))
            if parent != self.facts["id"]:
                self.facts.update(is_subagent=True, parent_id=parent or None)
        if kind == "user":
            self._user(row, row["message"]["content"])
        else:
            self._assistant(row, row["message"])
        return True

    def _system(self, row: Row) -> None:
        if row.get("subtype") == "compact_boundary":
            self.summarise([])
        elif row.get("subtype") == "microcompact_boundary":
            for call_id in as_row(row.get("microcompactMetadata")).get("compactedToolIds", ()):
                if (index := self.index_of(("result", as_text(call_id)))) is not None:
                    self.add_compaction("prune", self.replace(index, index + 1, []), 0, None)

    def _user(self, row: Row, content: object) -> None:
        blocks = as_rows(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            call_id = as_text(block.get("tool_use_id"))
            failed = block.get("is_error") is True
            parts = self.result(call_id, text_blocks(block.get("content")), failed)
            self.append(parts, ("result", call_id))
        texts = text_blocks(content)
        if row.get("isCompactSummary") is True:
            self._summary(texts)
        elif results or row.get("isMeta") is True or all(t.startswith(_INJECTED) for t in texts):
            if texts:
                self.append(self.part("injected", texts))
        else:
            self._prompt(as_text(row.get("parentUuid")), texts)

    def _summary(self, texts: list[str]) -> None:
        parts = self.part("summary", texts)
        self.append(parts)
        if self.compactions and self.compactions[-1][:2] == ("summary", len(self.requests)):
            _kind, _request, removed, added, _usage = self.compactions.pop()
            self.add_compaction("summary", removed, added + weight(parts), None)

    def _prompt(self, parent: str, texts: list[str]) -> None:
        self.turn += 1
        name = ("prompt after", parent) if parent else None
        # A second prompt after the same row is a rewind: the first and all that followed are gone.
        start = self.index_of(name)
        size = len(self.context)
        self.replace(size if start is None else start, size, self.part("prompt", texts), name)

    def _assistant(self, row: Row, message: Row) -> None:
        model = as_text(message.get("model"))
        # Claude Code writes its own error notices as replies, and no request stands behind them.
        if model == "<synthetic>":
            return
        self.model = model or self.model
        reply = as_text(message.get("id")) or as_text(row.get("requestId"))
        if not reply or reply not in self.replies:
            self.replies[reply] = len(self.requests)
            self.add_request(NO_USAGE)
            self.request_ids.append(reply)
        if usage := as_row(message.get("usage")):
            self.set_usage(self.replies[reply], _usage(usage))
        parts, said = [], text_blocks(message.get("content"))
        for block in as_rows(message.get("content")):
            if block.get("type") == "thinking":
                parts += self.part("reasoning", [as_text(block.get("thinking"))])
            elif block.get("type") == "tool_use":
                said += self.add_call(
                    as_text(block.get("id")), block.get("name"), block.get("input")
                )
        self.append(parts + self.part("reply", said))

    def understand(self, tool: str, arguments: Row, blocks: list[str], failed: bool) -> Meaning:
        return interpret(tool, arguments, self.folder, blocks, failed)


def _usage(usage: Row) -> Counts:
    miss = as_count(usage.get("input_tokens"))
    if miss is not None:
        miss += as_count(usage.get("cache_creation_input_tokens")) or 0
    hit = as_count(usage.get("cache_read_input_tokens"))
    hour = as_count(as_row(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")) or 0
    written = as_count(usage.get("cache_creation_input_tokens")) or 0
    return hit, miss, as_count(usage.get("output_tokens")), max(0, written - hour), hour


READER = ClaudeReader
