"""Codex CLI rollouts."""

from slimtui.agents.codex import tools as codex_tools
from slimtui.stores.logs.builder import NO_USAGE, Part, SessionBuilder
from slimtui.stores.logs.calls import Meaning, signature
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

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_HOSTED_CALLS = ("web_search_call", "tool_search_call", "image_generation_call")
_CONTENT_KEYS = ("call_id", "arguments", "encrypted_content", "content", "summary", "action")
_INJECTED = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
    *("<turn_aborted>", "<subagent_notification>", "<skill>", "<user_shell_command>"),
)


class CodexReader(SessionBuilder):
    """Nothing in a rollout names the request that an item belongs to.

    Some versions report a reply's usage before its items and some after, so a request begins with
    whichever comes first and is complete when it has both.
    """

    agent = "codex"

    def __init__(self, pack: PackWriter, name: str) -> None:
        super().__init__(pack, name)
        self.folder = ""
        self.has_header = False
        self.in_reply = False
        self.awaits_usage = False
        self.after_output = False
        self.lead_up = ""
        self.usage_source = ""
        self.total: Row = {}
        self.responses: set[str] = set()

    @staticmethod
    def recognises(row: Row) -> bool:
        kind = row.get("type")
        is_bare = kind in _CALLS + _OUTPUTS or "record_type" in row or _is_bare_header(row)
        return is_bare or (kind in _ENVELOPES and "payload" in row)

    def read(self, row: Row) -> bool:
        kind = row.get("type")
        if "payload" not in row and kind not in _ENVELOPES:
            if not _is_bare_header(row):
                return "record_type" in row or self._item(row)
            kind, row = "session_meta", {**row, "payload": row}
        payload = row["payload"]
        if kind == "event_msg":
            self._event(row, payload)
            return True
        self.set_time(as_time(row.get("timestamp")))
        match kind:
            case "response_item":
                return self._item(payload)
            case "session_meta":
                self._header(payload)
            case "turn_context":
                self.model = as_text(payload.get("model")) or self.model
                self.folder = as_text(payload.get("cwd")) or self.folder
            case "token_usage_record":
                self._usage_record(payload)
            case "compacted":
                kept = [item.get("content") for item in as_rows(payload.get("replacement_history"))]
                texts = [text for content in kept for text in text_blocks(content)]
                self.summarise(self.part("summary", texts or [as_text(payload.get("message"))]))
                self.in_reply = False
            case _:
                return kind == "world_state"
        return True

    def _header(self, header: Row) -> None:
        own_id = as_text(header.get("id"))
        if self.has_header:
            # A fork copies its parent's header with the other rows.
            if own_id and own_id != self.facts["id"] and not self.facts["parent_id"]:
                self.facts["parent_id"] = own_id
            return
        self.has_header = True
        self.folder = as_text(header.get("cwd"))
        subagent = as_row(header.get("source")).get("subagent")
        spawn = as_row(as_row(subagent).get("thread_spawn"))
        parent = header.get("parent_thread_id") or spawn.get("parent_thread_id")
        self.facts.update(
            id=own_id or self.facts["id"],
            project=self.folder,
            parent_id=as_text(header.get("forked_from_id") or parent) or None,
            is_subagent=bool(subagent or parent),
        )
        self.set_standing("system", text_blocks(header.get("base_instructions")))

    def _event(self, row: Row, event: Row) -> None:
        if event.get("type") == "thread_name_updated":
            self.set_title(as_text(event.get("thread_name")))
        info = as_row(event.get("info")) or event
        if window := as_count(info.get("model_context_window")):
            self.facts["context_window"] = window
        total = as_row(info.get("total_token_usage"))
        if event.get("type") != "token_count" or not total or total == self.total:
            return
        counts = {key: count for key, value in total.items() if (count := as_count(value))}
        if counts and counts != self.total:
            growth = {key: n - self.total.get(key, 0) for key, n in counts.items()}
            usage = as_row(info.get("last_token_usage")) or dict.fromkeys(total, 0) | growth
            self.total = counts
            self.set_time(as_time(row.get("timestamp")))
            self._report("token_count", _usage(usage))

    def _usage_record(self, record: Row) -> None:
        response = as_text(record.get("response_id"))
        if not response or response not in self.responses:
            self.responses.add(response)
            self._report("token_usage_record", _usage(record["usage"]))

    def _report(self, source: str, usage: Counts) -> None:
        self.usage_source = self.usage_source or source
        if source != self.usage_source:
            return
        if self.awaits_usage:
            self.set_usage(-1, usage)
            self.in_reply = self.awaits_usage = False
        else:
            self._begin_request(usage)

    def _begin_request(self, usage: Counts | None) -> None:
        self.add_request(usage or NO_USAGE)
        self.request_ids.append("")
        self.in_reply, self.awaits_usage, self.after_output = True, usage is None, False

    def _item(self, item: Row) -> bool:
        kind = item.get("type")
        if kind in _OUTPUTS:
            blocks = list(map(codex_tools.unwrap, text_blocks(item["output"])))
            self.append(self.result(as_text(item.get("call_id")), blocks, False))
            self.after_output = True
        elif kind in (*_CALLS, *_HOSTED_CALLS, "reasoning") or item.get("role") == "assistant":
            self._join_reply(item)
            self.append(self._reply(item))
        elif kind in ("message", "agent_message"):
            self._message(item.get("role"), text_blocks(item["content"]))
        elif kind == "tool_search_output":
            self.append(self.part("tools", list(map(to_json, as_rows(item.get("tools"))))))
            self.after_output = True
        else:
            return kind == "ghost_snapshot"
        return True

    def _message(self, role: object, texts: list[str]) -> None:
        is_prompt = role == "user" and not all(t.lstrip().startswith(_INJECTED) for t in texts)
        if is_prompt:
            self.turn += 1
            self.lead_up = signature(self.lead_up, "".join(texts))
            self.in_reply = self.awaits_usage = False
        self.append(self.part("prompt" if is_prompt else "injected", texts))

    def _join_reply(self, item: Row) -> None:
        # Where usage is reported, a reply's parallel calls may alternate with their outputs.
        may_go_on = not self.awaits_usage or (self.usage_source and item.get("type") in _CALLS)
        if not self.in_reply or (self.after_output and not may_go_on):
            self._begin_request(None)
        if not self.request_ids[-1]:
            self.request_ids[-1] = self.lead_up = self._identity(item)

    def _identity(self, item: Row) -> str:
        """A fork's copy has new times. Plain words may recur, so what led up to them counts too."""
        is_unique = item.get("call_id") or item.get("encrypted_content")
        content = {key: item.get(key) for key in _CONTENT_KEYS}
        return signature("" if is_unique else self.lead_up, content)

    def _reply(self, item: Row) -> list[Part]:
        if item.get("type") == "reasoning":
            texts = text_blocks(item.get("content")) or text_blocks(item.get("summary"))
            return self.part("reasoning", ["\n\n".join(texts)])
        if item.get("type") not in _CALLS:
            return self.part("reply", text_blocks(item.get("content")))
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        name = "local_shell" if item["type"] == "local_shell_call" else item.get("name")
        return self.part("reply", self.add_call(as_text(item.get("call_id")), name, arguments))

    def understand(self, tool: str, arguments: Row, blocks: list[str], failed: bool) -> Meaning:
        return codex_tools.interpret(tool, arguments, self.folder, blocks, failed)


def _is_bare_header(row: Row) -> bool:
    return "type" not in row and "id" in row and "timestamp" in row and "instructions" in row


def _usage(usage: Row) -> Counts:
    hit, prompt = as_count(usage.get("cached_input_tokens")), as_count(usage.get("input_tokens"))
    miss = None if hit is None or prompt is None else max(0, prompt - hit)
    return hit, miss, as_count(usage.get("output_tokens"))


READER = CodexReader
