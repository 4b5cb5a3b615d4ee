"""pi's logs, versions 1 to 3. A request's context is the path from its row to the root."""

import re

from slimtui.agents.pi import tools
from slimtui.stores.gaps import UNKNOWN_MESSAGE
from slimtui.stores.logs.builder import (
    INTRODUCTION,
    NO_USAGE,
    SKILL_LIST,
    SessionBuilder,
    images_in,
)
from slimtui.stores.logs.entries import NewEntry, total_tokens
from slimtui.stores.logs.rows import as_time
from slimtui.stores.logs.usage_only import UsageOnly
from slimtui.stores.logs.values import (
    JsonObject,
    as_count,
    as_dict,
    as_dicts,
    as_dollars,
    as_text,
    of_type,
    text_blocks,
)
from slimtui.stores.model import NEVER, Usage

_NOT_SENT = ("model_change", "thinking_level_change", "custom", "label")
_PARENT_ID = re.compile(r"(?:[^\\/_]+Z_)?([^\\/]+)\.jsonl$")
_FILE = re.compile(r'(?s)<project_instructions path="([^\n]*?)">.*?</project_instructions>')
_SKILL = re.compile(r"(?s)<skill>\s*<name>(.*?)</name>.*?</skill>")
_NAMED_SECTIONS = {
    "project_context": ("instructions", _FILE, INTRODUCTION),
    "skills": ("skill_description", _SKILL, SKILL_LIST),
}


class PiReader(SessionBuilder):
    agent = "pi"
    interpret = staticmethod(tools.interpret)

    def start(self) -> None:
        self.row_count = 0
        self.row_steps: dict[str, int] = {}
        self.first_positions: dict[str | int, int] = {}
        """By a row's id, or its number in version 1, where the context went on from there."""
        self.prompt_sections: dict[str, str] = {}
        self.definitions: dict[str, JsonObject] = {}

    @staticmethod
    def recognises(row: JsonObject) -> bool:
        return row.get("type") == "session" and "timestamp" in row and "cwd" in row

    def read(self, row: JsonObject) -> bool:
        row_id = as_text(row.get("id"))
        self.first_positions[row_id or self.row_count] = self.context.next_position
        self.row_count += 1
        self.set_time(as_time(row.get("timestamp")))
        if row["type"] == "session":
            self._header(row)
            return True
        self._follow(row)
        try:
            return self._entry(row, row_id)
        finally:
            self.row_steps[row_id] = self.context.step

    def _header(self, row: JsonObject) -> None:
        self.folder = as_text(row.get("cwd"))
        parent = _PARENT_ID.search(as_text(row.get("parentSession") or row.get("branchedFrom")))
        self.facts.update(
            id=as_text(row.get("id")) or self.facts["id"],
            project=self.folder,
            parent_id=parent and parent[1],
        )

    def _follow(self, row: JsonObject) -> None:
        """Any row can be returned to, so each is a step."""
        if (parent := row.get("parentId", "")) is None:
            self.context.restart()
        elif (step := self.row_steps.get(parent, self.context.step)) != self.context.step:
            self.go_to(step)
        self.context.begin_step()

    def _entry(self, row: JsonObject, row_id: str) -> bool:
        # A fork copies rows as they are.
        request_id = f"{row_id} {as_text(row.get('timestamp'))}"
        match row["type"]:
            case "message":
                self._message(row["message"], row_id, request_id)
            case "compaction":
                self._side_request("compaction", row, request_id)
                self._compact(row)
            case "branch_summary":
                self._side_request("other", row, request_id)
                self.context.append(self.entries("injected", [as_text(row["summary"])]))
            case "usage":
                self._side_request("other", row, request_id)
            case "custom_message":
                self.context.append(self.message("injected", row["content"]), row_id)
            case "context_edit":
                self._edit(as_text(row["targetId"]), as_dict(row.get("replacement")).get("content"))
            case "session_info":
                self.set_title(as_text(row.get("name")))
            case other:
                return other in _NOT_SENT
        return True

    def _message(self, message: JsonObject, row_id: str, request_id: str) -> None:
        content = message.get("content")
        match message["role"]:
            case "assistant":
                self._reply(message, row_id, request_id)
            case "toolResult":
                failed, call_id = message.get("isError") is True, as_text(message["toolCallId"])
                self.add_result(call_id, text_blocks(content), failed, images_in(content), row_id)
                self._usage_of_tool(message, request_id)
            case "user":
                self.context.turn += 1
                self.add_prompt()
                self.context.append(self.message("prompt", content), row_id)
            case "system":
                self._system(message)
            case "bashExecution" if message.get("excludeFromContext") is not True:
                said = [as_text(message.get(key)) for key in ("command", "output")]
                self.context.append(self.entries("injected", said), row_id)
            case "custom" | "hookMessage":
                self.context.append(self.message("injected", content), row_id)
            case other if other != "bashExecution":
                self.note_gap(UNKNOWN_MESSAGE)

    def _reply(self, message: JsonObject, row_id: str, request_id: str) -> None:
        usage, is_cut_off = _usage(message), message.get("stopReason") in ("error", "aborted")
        if usage.input or usage.output or not is_cut_off:
            self.model = _model(message) or self.model
            self.add_request(usage, request_id)
        blocks = as_dicts(message["content"])
        said = text_blocks(blocks)
        for call in of_type(blocks, "toolCall"):
            said += self.add_call(as_text(call.get("id")), call.get("name"), call.get("arguments"))
        if not is_cut_off:
            thoughts = [as_text(block.get("thinking")) for block in blocks]
            self.context.append(self.reply(thoughts, said), row_id)

    def _usage_of_tool(self, result: JsonObject, request_id: str) -> None:
        """The bundled subagents write no log, but leave their messages in the result."""
        runs = as_dicts(as_dict(result.get("details")).get("results"))
        messages = (message for run in runs for message in as_dicts(run.get("messages")))
        replies = [message for message in messages if message.get("role") == "assistant"]
        for number, reply in enumerate(replies):
            self._side_request("subagent", reply, f"{request_id} {number}")
        if not replies:
            self._side_request("other", result, request_id)

    def _side_request(self, kind: str, holder: JsonObject, request_id: str) -> None:
        if holder.get("usage"):
            self.add_side_request(kind, _usage(holder), _model(holder), request_id)

    def _system(self, message: JsonObject) -> None:
        """It patches the prompt and the tools. A section of null is removed."""
        preface = "\n".join(text_blocks(message.get("content")))
        patch = ({"": preface} if preface else {}) | as_dict(message.get("sections"))
        if patch:
            self.prompt_sections |= {name: as_text(text) for name, text in patch.items()}
            self.context.set_standing("system", self._prompt_entries())
        for tool in as_dicts(message.get("toolsRemoved")):
            self.definitions.pop(as_text(tool.get("name")), None)
        for tool in as_dicts(message.get("toolsAdded")):
            sent = {key: tool.get(key) for key in ("name", "description", "parameters")}
            self.definitions[as_text(tool.get("name"))] = sent
        self.context.set_standing("tools", self.tool_entries(self.definitions.values()))

    def _prompt_entries(self) -> list[NewEntry]:
        sections = self.prompt_sections
        entries = self.entries(
            "system", [sections[n] for n in sections if n not in _NAMED_SECTIONS]
        )
        for name, (label, pattern, rest) in _NAMED_SECTIONS.items():
            entries += self.sections(label, sections.get(name, ""), pattern, rest)
        return entries

    def _compact(self, row: JsonObject) -> None:
        first = row.get("firstKeptEntryId") or row.get("firstKeptEntryIndex") or ""
        summary = self.entries("summary", [as_text(row["summary"])])
        removed = self.context.summarise(self.first_positions.get(first, NEVER), summary)
        usage = _usage(row) if row.get("usage") else None
        size = as_count(row.get("tokensBefore"))
        self.add_compaction("summary", removed, total_tokens(summary), usage, reported_tokens=size)

    def _edit(self, target: str, content: object) -> None:
        if (position := self.context.position_of(target)) is not None:
            self.prune(position, text_blocks(content))


class PiUsageReader(UsageOnly, PiReader):
    def _follow(self, row: JsonObject) -> None:
        pass


def _model(holder: JsonObject) -> str:
    names = holder.get("provider"), holder.get("responseModel") or holder.get("model")
    return "/".join(filter(None, map(as_text, names)))


def _usage(holder: JsonObject) -> Usage:
    """`input` leaves out what was read from the cache or written to it."""
    usage = as_dict(holder.get("usage"))
    plain, hit, written, for_an_hour, reasoning = (
        as_count(usage.get(key)) or 0
        for key in ("input", "cacheRead", "cacheWrite", "cacheWrite1h", "reasoning")
    )
    if "input" not in usage:
        return NO_USAGE
    for_an_hour = min(for_an_hour, written)
    return Usage(
        hit,
        plain + written,
        as_count(usage.get("output")),
        written - for_an_hour,
        for_an_hour,
        reasoning,
        cost=as_dollars(as_dict(usage.get("cost")).get("total")),
    )
