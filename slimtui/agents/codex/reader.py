"""Codex CLI rollouts."""

import re
from collections.abc import Iterator, Sequence

from slimtui.agents.codex.requests import CALLS, RequestBuilder
from slimtui.agents.codex.rollouts import find_rollout
from slimtui.agents.codex.tools import SCRIPT_TOOLS, command_of, interpret, unwrap
from slimtui.stores.gaps import UNKNOWN_MESSAGE
from slimtui.stores.logs.builder import SKILL_LIST, OpenCall, images_in
from slimtui.stores.logs.calls import Meaning, absolute, signature
from slimtui.stores.logs.entries import NewEntry, total_tokens
from slimtui.stores.logs.rows import as_time
from slimtui.stores.logs.values import JsonObject, as_count, as_dict, as_dicts, as_text, text_blocks

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_BOOKKEEPING = ("world_state", "inter_agent_communication_metadata")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_HOSTED_CALLS = ("web_search_call", "tool_search_call", "image_generation_call")
_UNREADABLE_ITEMS = ("ghost_snapshot", "compaction", "compaction_summary")
_ACTIONS = ("CommandExecution", "FileChange", "exec_command_end", "patch_apply_end")
_ACTION_KEYS = ("command", "cwd", "parsed_cmd", "exit_code", "changes", "status", "success")
_INSTRUCTIONS = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")
_INJECTED = ("<turn_aborted>", "<subagent_notification>", "<skill>", "<user_shell_command>")
_TAG = re.compile(r"\s*<([\w -]{1,40})>")
_AGENTS_FILE = re.compile(r"\s*# AGENTS\.md instructions(?: for (.+))?")
_SKILL = re.compile(r"\s*<skill>\s*<name>(.+?)</name>")
_DESCRIPTION = re.compile(r"(?m)^- (\S+?): .*\(file: .*\)$\n?")


class CodexReader(RequestBuilder):
    """Each turn is one step."""

    agent = "codex"

    def start(self) -> None:
        super().start()
        self.has_header = False
        self.base_instructions = ""
        self.first_own_row = 0
        self.last_item_time: float | None = None
        self.actions: list[JsonObject] = []
        """What running scripts have done."""
        self.turn_steps: list[int] = []
        """The step before each turn that has not been rolled back."""
        self.instruction_positions: list[int] = []

    @staticmethod
    def recognises(row: JsonObject) -> bool:
        kind = row.get("type")
        is_bare = kind in CALLS + _OUTPUTS or "record_type" in row or _is_bare_header(row)
        return is_bare or (kind in _ENVELOPES and "payload" in row)

    def read(self, row: JsonObject) -> bool:
        kind = row.get("type")
        if "payload" not in row and kind not in _ENVELOPES:
            if not _is_bare_header(row):
                return "record_type" in row or self._item(row)
            kind, row = "session_meta", {**row, "payload": row}
        known = self._payload(kind, row, row["payload"])
        ordinal = as_count(row.get("ordinal"))
        if ordinal is not None and ordinal < self.first_own_row:
            self.mark_inherited()
            self.awaits_usage = False
        return known

    def _payload(self, kind: object, row: JsonObject, payload: JsonObject) -> bool:
        if kind == "event_msg":
            self._event(row, payload)
            return True
        self.set_time(as_time(row.get("timestamp")))
        match kind:
            case "response_item":
                if payload.get("role") != "assistant":
                    self.last_item_time = self.time
                return self._item(payload)
            case "session_meta":
                self._header(payload)
            case "turn_context":
                self.model = as_text(payload.get("model")) or self.model
                self.folder = as_text(payload.get("cwd")) or self.folder
                self._note_tier(payload)
            case "token_usage_record":
                self._usage_record(payload)
            case "compacted":
                self._compact(payload)
            case _:
                return kind in _BOOKKEEPING
        return True

    def _header(self, header: JsonObject) -> None:
        own_id = as_text(header.get("id"))
        if self.has_header:
            # A fork may copy its parent's header with the other rows.
            if own_id and own_id != self.facts["id"] and not self.facts.get("parent_id"):
                self.facts["parent_id"] = own_id
            return
        base = as_dict(header.get("history_base"))
        base_id = as_text(base.get("thread_id") or header.get("forked_from_id"))
        end = as_count(
            base.get("end_ordinal_exclusive", header.get("forked_from_ordinal_exclusive"))
        )
        if (
            base_id
            and end is not None
            and (base or not header.get("subagent_history_start_ordinal"))
        ):
            self._inherit(base_id, end)
        self.has_header = True
        self.first_own_row = as_count(header.get("subagent_history_start_ordinal")) or 0
        self.folder = as_text(header.get("cwd"))
        subagent = as_dict(header.get("source")).get("subagent")
        spawn = as_dict(as_dict(subagent).get("thread_spawn"))
        parent = header.get("parent_thread_id") or spawn.get("parent_thread_id")
        self.facts.update(
            id=own_id or self.facts["id"],
            project=self.folder,
            parent_id=as_text(header.get("forked_from_id") or parent or base_id) or None,
            is_subagent=bool(subagent or parent),
            subagent_kind=_role(header, subagent),
        )
        if system := text_blocks(header.get("base_instructions")):
            self.base_instructions = signature("", "".join(system))
            self.context.set_standing("system", self.recurring_entries("system", system))
        if tools := header.get("dynamic_tools"):
            self.context.set_standing("tools", self._tools(tools))

    def _inherit(self, thread_id: str, end: int) -> None:
        """Replay the parent's rows before the ordinal `end`, which the fork only refers to."""
        own_time = self.time
        self.inherit(self._rows_before(find_rollout(thread_id, self.path), end))
        self.time, self.in_reply, self.awaits_usage = own_time, False, False

    def _rows_before(self, path: str | None, end: int) -> Iterator[JsonObject | None]:
        """With the header in any case, since that may refer further back."""
        ordinal = -1
        for number, row in enumerate(self.rows_of(path)):
            given = as_count(as_dict(row).get("ordinal"))
            ordinal = ordinal + 1 if given is None else given
            if number and ordinal >= end:
                return
            yield row
        if ordinal + 1 < end:
            self.miss_parent()

    def _event(self, row: JsonObject, event: JsonObject) -> None:
        kind, info = event.get("type"), as_dict(event.get("info")) or event
        if window := as_count(info.get("model_context_window")):
            self.facts["context_window"] = window
        if kind == "task_started":
            self.last_item_time = as_time(row.get("timestamp"))
        elif kind == "token_count":
            self._token_count(row, info)
        elif kind == "thread_settings_applied":
            self._note_tier(as_dict(event.get("thread_settings")))
        elif kind == "thread_name_updated":
            self.set_title(as_text(event.get("thread_name")))
        elif kind == "thread_rolled_back":
            self._roll_back(as_count(event["num_turns"]) or 0)
        elif kind != "item_started":
            self._note_action(as_dict(event.get("item")) or event)

    def _note_action(self, item: JsonObject) -> None:
        if item.get("type") in _ACTIONS:
            is_direct = (item.get("call_id") or item.get("id")) in self.open_calls
            if self._open_scripts() and not is_direct:
                self.actions.append({key: item[key] for key in _ACTION_KEYS if key in item})

    def _roll_back(self, turns: int) -> None:
        if undone := self.turn_steps[-turns:] if turns else []:
            del self.turn_steps[-turns:]
            self.go_to(undone[0])
            self.context.begin_step()
        self.in_reply = self.awaits_usage = False

    def _compact(self, event: JsonObject) -> None:
        summary = as_text(event.get("message"))
        usage = self._take_compaction_request(as_text(event.get("compaction_response_id")), summary)
        timing = self._timing()
        history = as_dicts(event.get("replacement_history"))
        names = [as_text(item.get("call_id")) for item in history if item.get("type") in _OUTPUTS]
        kept = (
            [self.context.position_of(name) for name in names]
            if history
            else self.instruction_positions
        )
        removed = self.context.restart(set(self.context.positions).intersection(kept))
        entries = [entry for item in history for entry in self._kept_item(item, summary)]
        entries = entries if history else self.entries("summary", [summary])
        if self.context.positions and history:
            self.context.insert_before(self.context.positions[0], entries)
        else:
            self.context.append(entries)
        added = total_tokens(entry for entry in entries if entry.label == "summary")
        restated = total_tokens(entries) - added
        is_encrypted = bool(history) and not added
        removed = max(0, removed - restated)
        self.add_compaction("summary", removed, added, usage, is_encrypted=is_encrypted, **timing)
        self.in_reply = self.awaits_usage = False

    def _timing(self) -> JsonObject:
        """Of a compaction that has just ended. It began when the last item had been logged."""
        start, last = self.last_item_time, self.requests[-1].usage if self.requests else None
        size = last and last.input
        seconds = self.time - start if self.time and start else None
        return {"seconds": seconds, "reported_tokens": size or None}

    def _labelled(self, label: str, content: object) -> list[NewEntry]:
        """Instructions and skills go by their own names."""
        texts = text_blocks(content)
        if label == "injected" and texts and (skill := _SKILL.match(texts[0])):
            return self.message("skill", content, skill[1])
        if label != "instructions":
            return self.message(label, content)
        return [entry for text in texts for entry in self._instructions(text)]

    def _instructions(self, text: str) -> list[NewEntry]:
        tag = _TAG.match(text)
        if tag and tag[1] == "skills_instructions":
            return self.sections("skill_description", text, _DESCRIPTION, SKILL_LIST)
        if file := _AGENTS_FILE.match(text):
            return self.entries("instructions", [text], name=absolute("AGENTS.md", file[1] or ""))
        return self.entries("instructions", [text], name=tag[1].replace("_", " ") if tag else "")

    def _kept_item(self, item: JsonObject, summary: str) -> list[NewEntry]:
        if item.get("type") == "additional_tools":
            return self._tools(item.get("tools"))
        if item.get("type") in CALLS:
            given = item.get("arguments") or item.get("input")
            return self.entries("reply", [as_text(item.get("name")), as_text(given)])
        content = item.get("content")
        is_summary = "role" not in item or (summary and summary in "".join(text_blocks(content)))
        label = "summary" if is_summary else self._label(item["role"], text_blocks(content))
        return self._labelled(label, content) if label else []

    def _item(self, item: JsonObject) -> bool:
        kind = item.get("type")
        if kind in _OUTPUTS:
            self._output(as_text(item.get("call_id")), item["output"])
        elif kind in (*CALLS, *_HOSTED_CALLS, "reasoning") or item.get("role") == "assistant":
            self._join_reply(item)
            self.context.append(self._reply(item))
        elif kind in ("message", "agent_message"):
            self._message(item.get("role"), item["content"])
        elif kind == "additional_tools":
            self.context.set_standing("tools", [])
            self.instruction_positions.append(self.context.append(self._tools(item.get("tools"))))
        elif kind == "tool_search_output":
            self.context.append(self._tools(item.get("tools"), deferred=True))
            self.after_output = True
        elif kind not in _UNREADABLE_ITEMS:
            self.note_gap(UNKNOWN_MESSAGE)
            return False
        return True

    def _tools(self, definitions: object, deferred: bool = False) -> list[NewEntry]:
        tools = _without_namespaces(definitions)
        return self.tool_entries(
            tool
            for tool in tools
            if deferred or not (tool.get("deferLoading") or tool.get("defer_loading"))
        )

    def _output(self, call_id: str, output: object) -> None:
        blocks = list(map(unwrap, text_blocks(output)))
        failed = bool(blocks) and blocks[0].startswith("Script failed\n")
        self.add_result(call_id, blocks, failed, images_in(output), call_id)
        self.after_output = True

    def _label(self, role: object, texts: list[str]) -> str | None:
        """None for the system prompt, which the header has given already."""
        starts = [text.lstrip() for text in texts]
        if role in ("developer", "system"):
            is_base = signature("", "".join(texts)) == self.base_instructions
            return None if is_base else "instructions"
        if role == "assistant":
            return "reply"
        if starts and all(text.startswith(_INSTRUCTIONS) for text in starts):
            return "instructions"
        is_injected = all(text.startswith(_INSTRUCTIONS + _INJECTED) for text in starts)
        return "prompt" if role == "user" and not (starts and is_injected) else "injected"

    def _message(self, role: object, content: object) -> None:
        texts = text_blocks(content)
        label = self._label(role, texts)
        if label == "prompt":
            self.context.turn += 1
            self.add_prompt()
            self.turn_steps.append(self.context.step)
            self.context.begin_step()
            self.lead_up = signature(self.lead_up, "".join(texts))
            self.in_reply = self.awaits_usage = self.has_record = False
            self.open_calls = {id_: c for id_, c in self.open_calls.items() if not _is_script(c)}
            self.actions, self.said = [], None
        # Usage with no items before a message is a fork's copy, and no reply will join it.
        self.in_reply &= self.has_items
        if label:
            position = self.context.append(self._labelled(label, content))
            self.instruction_positions += [position] * (label == "instructions")

    def _reply(self, item: JsonObject) -> list[NewEntry]:
        if item.get("type") == "reasoning":
            texts = text_blocks(item.get("content")) or text_blocks(item.get("summary"))
            return self.entries("reasoning", ["\n\n".join(texts)])
        if item.get("type") not in CALLS:
            texts = text_blocks(item.get("content"))
            self.said = None if self.said is None else "".join(texts) or self.said
            return self.entries("reply", texts)
        self.said = None
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        name = "local_shell" if item["type"] == "local_shell_call" else item.get("name")
        return self.entries("reply", self.add_call(as_text(item.get("call_id")), name, arguments))

    def _open_scripts(self) -> list[str]:
        return [calls[-1].source for calls in self.open_calls.values() if _is_script(calls)]

    def interpret(
        self, tool: str, arguments: JsonObject, folder: str, blocks: Sequence[str], failed: bool
    ) -> Meaning:
        own: list[JsonObject] = []
        if tool in SCRIPT_TOOLS:
            # Nothing names the script that an action belongs to, and several can run at once.
            script, others = as_text(arguments.get("input")), self._open_scripts()
            actions, self.actions = self.actions, []
            for action in actions:
                words = _words_of(action)
                is_others = words not in script and any(words in other for other in others)
                (self.actions if is_others else own).append(action)
        return interpret(tool, arguments, folder, blocks, failed, own)


def _role(header: JsonObject, subagent: object) -> str:
    """Codex's own subagents, such as review, are named in place of a record."""
    named = as_dict(subagent)
    spawned = as_dict(named.get("thread_spawn")).get("agent_role")
    return as_text(header.get("agent_role") or spawned or named.get("other") or subagent)


def _is_script(calls: list[OpenCall]) -> bool:
    return calls[-1].tool in SCRIPT_TOOLS


def _words_of(action: JsonObject) -> str:
    """Something that the script of this action is likely to have in it."""
    if "changes" in action:
        return next(iter(as_dict(action["changes"])), "").replace("\\", "/").rpartition("/")[2]
    command = command_of(action)[1].translate(dict.fromkeys(map(ord, "'\"\\\n"), "\0"))
    return max(command.split("\0"), key=len)


def _without_namespaces(definitions: object) -> Iterator[JsonObject]:
    for each in [definitions] if isinstance(definitions, dict) else as_dicts(definitions):
        yield from as_dicts(each["tools"]) if "tools" in each else [each]


def _is_bare_header(row: JsonObject) -> bool:
    return "type" not in row and "id" in row and "timestamp" in row and "instructions" in row
