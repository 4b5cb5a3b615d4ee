"""Claude Code logs."""

from collections.abc import Iterator
from math import inf
from typing import Any, ClassVar

from slimtui.agents.claude import tools
from slimtui.agents.claude.attachments import attachment_entries, loaded_skill
from slimtui.agents.claude.chain import ChainBuilder
from slimtui.agents.claude.folders import session_folder, subagent_kind
from slimtui.agents.claude.rows import ROW
from slimtui.agents.claude.usage import given_id, reply_id, samplings, usage_of
from slimtui.engines.text.measure import tokens
from slimtui.stores.gaps import DROPPED_UNLOGGED, UNKNOWN_MESSAGE
from slimtui.stores.logs.builder import NO_USAGE, images_in
from slimtui.stores.logs.entries import NewEntry
from slimtui.stores.logs.rows import as_time
from slimtui.stores.logs.values import JsonObject, as_dict, as_dicts, as_text, of_type, text_blocks
from slimtui.stores.records import LogIndex, Source

_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_STRAY_ROWS = ("file-history-snapshot", "started", "result")
_BOOKKEEPING = {
    *_STRAY_ROWS,
    *("agent-color", "agent-name", "agent-setting", "api-request-blob", "api-request-route"),
    *("atis-latch", "attribution-snapshot", "bridge-session", "call-started", "cost-state"),
    *("frame-link", "last-prompt", "mode", "permission-mode", "pr-link"),
    *("relocated", "tag", "tools-used", "worktree-state"),
}
_OWN_KEYS = ("sessionId", "parentUuid", "leafUuid", "parentLastUuid")
_IN_CHAIN = ("user", "assistant", "system", "attachment", "progress")
_INJECTED = (
    *("<command-", "<local-command-", "<system-reminder>", "<task-notification>"),
    *("<bash-stdout>", "[Request interrupted"),
)
_UUID_CHARS = 36
_UNEXPLAINED_TOKENS = 10_000


class ClaudeReader(ChainBuilder):
    agent = "claude"
    interpret = staticmethod(tools.interpret)
    row_type: ClassVar[Any] = ROW
    copies_without_parent = True

    def start(self) -> None:
        super().start()
        self.is_supplement = self.path.endswith(".record")
        self.has_own_title = self.has_messages = False
        self.seen_rows: set[str] = set()
        self.replies: dict[str, tuple[int, str]] = {}
        """By id, the latest such request, and what it is called if the id proves to be reused."""
        self.open_reply: str | None = None
        """The id of the reply that the last message was a part of."""
        self.open_usage: JsonObject = {}
        self.shapes: dict[str, tuple[list[NewEntry], ...]] = {}
        self.shape = ""
        self.call_models: dict[str, str] = {}
        self.early_results: list[JsonObject] = []

    @staticmethod
    def recognises(row: JsonObject) -> bool:
        is_message = row.get("type") in ("user", "assistant") and "message" in row
        return is_message or any(key in row for key in _OWN_KEYS)

    @staticmethod
    def leaves(row: JsonObject) -> bool:
        return row.get("type") in _STRAY_ROWS

    def read(self, row: JsonObject) -> bool:
        kind = row.get("type")
        if kind not in _IN_CHAIN:
            return self._bookkeeping(as_text(kind), row)
        uuid = as_text(row.get("uuid"))
        if len(uuid) == _UUID_CHARS:
            if uuid in self.seen_rows:
                return True
            self.seen_rows.add(uuid)
        if kind == "progress":
            echoed = as_dict(row.get("data")).get("message")
            if isinstance(echoed, dict):
                self._subagent_row(echoed)
            self._note_row(uuid, row)
            return True
        self.set_time(as_time(row.get("timestamp")))
        if self.is_supplement:
            self._model_call(uuid, row)
        elif self._is_foreign(row):
            self._subagent_row(row)
        elif kind == "system":
            self._add_early_results(until=0)
            self._system(uuid, row)
        elif kind == "user" and self._precedes_its_call(row):
            self.early_results.append(row)
        else:
            if self.early_results:
                self._add_early_results(until=(self.time or 0) if kind == "assistant" else 0)
            self._message(as_text(kind), uuid, row)
        return True

    def suspend(
        self, sources: list[Source], resume_at: tuple[int, int] | None, unfinished: bool
    ) -> LogIndex:
        """A result that still waits for its call is given up on, until the log is read anew."""
        is_final = all(map(self._has_calls, self.early_results))
        self._add_early_results(until=inf)
        return super().suspend(sources, resume_at if is_final else None, unfinished)

    def _precedes_its_call(self, row: JsonObject) -> bool:
        """A quick tool's result can be written before the reply that called it."""
        parent = row.get("parentUuid")
        return bool(parent) and parent not in self.row_steps and not self._has_calls(row)

    def _has_calls(self, row: JsonObject) -> bool:
        results = of_type(row["message"]["content"], "tool_result")
        return all(as_text(block.get("tool_use_id")) in self.open_calls for block in results)

    def _add_early_results(self, until: float) -> None:
        """Those whose calls have come, and those older than `until`, whose calls never will."""
        waiting, self.early_results, now = self.early_results, [], self.time
        for row in waiting:
            self.time = as_time(row.get("timestamp")) or now
            if self._has_calls(row) or (self.time or -1) < until:
                self._message("user", as_text(row.get("uuid")), row)
            else:
                self.early_results.append(row)
        self.time = now

    def _bookkeeping(self, kind: str, row: JsonObject) -> bool:
        if kind in _TITLES:
            if kind == "custom-title" or not self.has_own_title:
                self.set_title(as_text(row.get(_TITLES[kind])))
                self.has_own_title = kind == "custom-title"
        elif kind == "api-request-shape":
            shape = row["shape"]
            self._add_shape(row, text_blocks(shape.get("system")), as_dicts(shape.get("tools")))
        elif kind == "api-request":
            self.shape = as_text(row.get("shapeHash")) or self.shape
        elif kind == "queue-operation":
            # A fork's own first prompt is queued before it copies the older rows.
            self.set_time(self.time or as_time(row.get("timestamp")))
        elif kind == "fork-context-ref":
            self._take_history(as_text(row["parentSessionId"]), as_text(row["parentLastUuid"]))
        elif kind not in _BOOKKEEPING:
            if "content" in as_dict(row.get("message")) or kind == "content-replacement":
                self.note_gap(UNKNOWN_MESSAGE)
            return False
        return True

    def _take_history(self, parent: str, last_uuid: str) -> None:
        """A forked subagent begins with its session's rows, up to the one that it names."""
        self.inherit(self._rows_until(f"{session_folder(self.path)}.jsonl", last_uuid))
        self._become_subagent(parent)
        self.is_linked = False
        for inherited in ("title", "started"):
            self.facts.pop(inherited, None)

    def _rows_until(self, path: str, last_uuid: str) -> Iterator[JsonObject | None]:
        for row in self.rows_of(path):
            yield row
            if row and row.get("uuid") == last_uuid:
                return
        self.context.restart()
        self.miss_parent()

    def _add_shape(self, row: JsonObject, system: list[str], offered: list[JsonObject]) -> None:
        """The system prompt and tools, which the next reply's request had."""
        loaded = [tool for tool in offered if tool.get("defer_loading") is not True]
        both = self.recurring_entries("system", system), self.tool_entries(loaded)
        self.shape = as_text(row.get("shapeHash"))
        self.shapes[self.shape] = both

    def _is_foreign(self, row: JsonObject) -> bool:
        """Whether this is a subagent's row in its parent's log, where early versions put them."""
        if row.get("isSidechain") is not True or self.facts.get("is_subagent"):
            return False
        if self.has_messages:
            return True
        parent = as_text(row.get("sessionId"))
        is_own = parent == self.facts["id"]
        self._become_subagent(None if is_own else parent or None)
        return False

    def _become_subagent(self, parent: str | None) -> None:
        self.facts.update(is_subagent=True, parent_id=parent)
        self.facts["subagent_kind"] = subagent_kind(self.path)

    def _subagent_row(self, row: JsonObject) -> None:
        message = as_dict(row.get("message"))
        usage, model = as_dict(message.get("usage")), as_text(message.get("model"))
        if not usage or model == "<synthetic>":
            return
        self.set_time(as_time(row.get("timestamp")))
        own = reply_id(row)
        for number, (kind, named, counts) in enumerate(samplings(usage)):
            side_id = f"{own} {number}" if kind and own else own
            self.add_side_request(kind or "subagent", counts, named or model, side_id)

    def _model_call(self, uuid: str, row: JsonObject) -> None:
        """A row of the file that lists a session's calls outside its conversation."""
        self.facts["parent_id"] = as_text(row.get("sessionId"))
        call = as_dict(row.get("attachment"))
        self.model = as_text(as_dict(call.get("sent")).get("model")) or self.model
        if usage := as_dict(as_dict(call.get("came")).get("usage")):
            kind = "compaction" if call.get("source") == "compact" else "other"
            model = self.call_models.pop(as_text(row.get("parentUuid")), "")
            self.add_side_request(kind, usage_of(usage, usage), model, uuid)
        else:
            # Calls overlap, so each row hands its call's model down to the next.
            earlier = self.call_models.pop(as_text(row.get("parentUuid")), "")
            self.call_models[uuid] = earlier or self.model

    def _system(self, uuid: str, row: JsonObject) -> None:
        if row.get("subtype") == "compact_boundary":
            self._compact(uuid, as_dict(row.get("compactMetadata")))
            self.row_steps[uuid] = self.context.step
            return
        self._note_row(uuid, row)
        self._retract(row.get("retractedMessageUuids"))
        self._prune(as_dict(row.get("microcompactMetadata")).get("compactedToolIds"))

    def _message(self, kind: str, uuid: str, row: JsonObject) -> None:
        self.folder = as_text(row.get("cwd")) or self.folder
        self.facts["project"] = self.facts["project"] or self.folder
        start = self.context.next_position
        if kind == "assistant":
            self._assistant(row, row["message"])
        elif kind == "user":
            self._user(row, row["message"]["content"])
        elif entries := self._attachment(row, as_dict(row.get("attachment"))):
            self._follow(row, may_branch=False)
            self.context.append(entries)
        else:
            self._note_row(uuid, row)
            return
        self.row_steps[uuid] = self.context.step
        self.row_positions[uuid] = start, self.context.next_position

    def _attachment(self, row: JsonObject, attachment: JsonObject) -> list[NewEntry]:
        kind = as_text(attachment.get("type"))
        if kind == "deferred_tools_record" and "rendered" not in row:
            return self.tool_entries(as_dicts(attachment.get("entries")))
        if kind == "prompt_snapshot" and not self.shape:
            system = list(map(as_text, attachment.get("systemPrompt") or ()))
            offered = [
                as_dict(tool.get("schema")) or tool for tool in as_dicts(attachment.get("tools"))
            ]
            self._add_shape({}, system, offered)
        return attachment_entries(self, row, attachment)

    def _user(self, row: JsonObject, content: object) -> None:
        self.open_reply, self.has_messages = None, True
        results = of_type(content, "tool_result")
        is_summary = row.get("isCompactSummary") is True
        if row.get("parentUuid") or not (is_summary or results):
            self._follow(row, may_branch=not results)
        for block in results:
            call_id, given = as_text(block.get("tool_use_id")), block.get("content")
            failed = block.get("is_error") is True
            self.add_result(call_id, text_blocks(given), failed, images_in(given), call_id)
        texts, images = text_blocks(content), images_in(content)
        if is_summary:
            self._summary(self.entries("summary", texts))
        elif results:
            if texts or images:
                self.context.append(self.entries("injected", texts) + images)
        else:
            self.context.begin_step()
            is_meta = row.get("isMeta") is True or all(t.startswith(_INJECTED) for t in texts)
            self.context.turn += not is_meta
            # A command that the model answers begins so, and a local one with its name.
            if not is_meta or (texts and texts[0].startswith("<command-message>")):
                self.add_prompt()
            skill = loaded_skill(texts) if is_meta else ""
            label = "skill" if skill else "injected" if is_meta else "prompt"
            self.context.append(self.entries(label, texts, name=skill) + images)

    def _assistant(self, row: JsonObject, message: JsonObject) -> None:
        model = as_text(message.get("model"))
        # Claude Code writes its own error notices as replies, and no request stands behind them.
        if model == "<synthetic>":
            self._follow(row, may_branch=False)
            return
        self.model, self.has_messages = model or self.model, True
        if "attributionAgent" in row and self.facts.get("subagent_kind") == "":
            self.facts["subagent_kind"] = as_text(row["attributionAgent"])
        usage = as_dict(message.get("usage"))
        if "supersedesUuids" in row:
            self._retract(row["supersedesUuids"])
        given = given_id(row)
        if given != self.open_reply or usage != self.open_usage:
            self._count(row, given, usage)
        self.open_reply, self.open_usage = given, usage
        self._add_reply(message.get("content"))

    def _add_reply(self, content: object) -> None:
        thoughts, said = [], text_blocks(content)
        for block in as_dicts(content):
            if block.get("type") == "thinking":
                thoughts.append(as_text(block.get("thinking")))
            elif block.get("type") == "tool_use":
                call_id = as_text(block.get("id"))
                said += self.add_call(call_id, block.get("name"), block.get("input"))
        self.reasoning_tokens += sum(map(tokens, thoughts))
        self.context.append(self.reply(thoughts, said))

    def _count(self, row: JsonObject, given: str, usage: JsonObject) -> None:
        runs = samplings(usage) if usage else []
        size = sum(run.usage.input for run in runs if run.kind is None)
        request = self._request_of(row, given, size, len(runs) > 1)
        for number, (kind, named, counts) in enumerate(runs):
            if kind is None:
                self.set_usage(request, counts, named)
            else:
                self.add_side_request(kind, counts, named, key=(request, number))

    def _request_of(self, row: JsonObject, given: str, size: int, has_runs: bool) -> int:
        """One reply is several rows, and results may come between them."""
        request, reused_id = self.replies.get(given, (None, ""))
        if request is not None:
            has_same_size = size == self.requests[request].usage.input
            is_alike = has_same_size and bool(size or self.open_calls or row.get("requestId"))
            if given == self.open_reply or is_alike or has_runs:
                return request
            self.request_ids[request] = reused_id
        self._prepare_context(row, size)
        self.add_request(NO_USAGE, reply_id(row, request is not None))
        if given:
            self.replies[given] = len(self.requests) - 1, reply_id(row, is_reused=True)
        return len(self.requests) - 1

    def _prepare_context(self, row: JsonObject, size: int) -> None:
        """For a new request, whose prompt has this size."""
        # Thinking may leave the context unannounced, and its estimate runs low.
        has_shrunk = 0 < size < self.least_size - 2 * self.reasoning_tokens - _UNEXPLAINED_TOKENS
        # A parent can be stale, so a reply only drops history if its prompt shows that.
        self._follow(row, may_branch=0 < size < self.least_size)
        if has_shrunk and self.least_size:
            self.note_gap(DROPPED_UNLOGGED)
        edits = as_dicts(as_dict(row["message"].get("context_management")).get("applied_edits"))
        if any(edit.get("cleared_tool_uses") for edit in edits):
            self.note_gap(DROPPED_UNLOGGED)
        self.least_size = size
        for label, entries in zip(
            ("system", "tools"), self.shapes.get(self.shape, ()), strict=False
        ):
            self.context.set_standing(label, entries)
        self.context.begin_step()
