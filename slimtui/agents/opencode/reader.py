"""One of OpenCode's sessions, from the rows that `database` gives."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import dropwhile

from slimtui.agents.opencode import tools
from slimtui.agents.opencode.database import CLEARED, COUNTS, counts_of, model_of
from slimtui.stores.logs.builder import NO_USAGE, SessionBuilder, images_in
from slimtui.stores.logs.entries import total_tokens
from slimtui.stores.logs.rows import as_time, to_json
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

_NOT_SENT = ("idle", "agent-switched", "model-switched")
_QUOTED_CHARACTERS = 1250


class OpenCodeReader(SessionBuilder):
    agent = "opencode"
    interpret = staticmethod(tools.interpret)
    copies_without_parent = True

    def start(self) -> None:
        self.first_positions: dict[str, int] = {}
        """By a message's id, where the context went on from there."""
        self.messages: list[JsonObject] = []
        """For a compaction to quote. They go at the end, as the reader's state is cached."""
        self.prunings: list[tuple[float, int]] = []
        """When each result that is now cleared was cleared, and its position. A heap."""
        self.created = 0
        self.has_copies = False
        self.own_counts = dict.fromkeys(COUNTS, 0)
        self.own_cost = 0.0

    def read(self, row: JsonObject) -> bool:
        kind = row["type"]
        if kind == "session":
            self._header(row)
            return True
        if kind == "totals":
            self._unlisted_usage(row)
            self.messages.clear()
            return True
        self.set_time(as_time(row["time_created"]))
        self.has_copies |= row["time_created"] < self.created
        self.first_positions[row["id"]] = self.context.next_position
        self.messages.append(row)
        self._prune()
        match kind:
            case "assistant":
                self._reply(row)
            case "compaction":
                self._compact(row)
            case "user":
                self.context.turn += 1
                self.add_prompt()
                skills = self.message("injected", row.get("skills"))
                self.context.append(self.message("prompt", row["text"]) + skills)
            case "synthetic" | "system" | "skill":
                self.context.append(self.message("injected", row.get("text")))
            case "shell":
                if as_dict(row.get("metadata")).get("background") is not True:
                    said = row.get("command"), as_dict(row.get("output")).get("output")
                    self.context.append(self.entries("injected", list(map(as_text, said))))
            case "location-switched":
                self.folder = as_text(as_dict(row.get("location")).get("directory")) or self.folder
            case _:
                return kind in _NOT_SENT
        return True

    def _header(self, row: JsonObject) -> None:
        self.folder, self.created = as_text(row.get("directory")), row["time_created"]
        self.set_time(as_time(self.created))
        self.set_title(as_text(row.get("title")))
        is_subagent = bool(row.get("parent_id"))
        self.facts.update(
            id=row["id"],
            project=self.folder,
            parent_id=row.get("parent_id") or row.get("fork_session_id"),
            is_subagent=is_subagent,
            subagent_kind=as_text(row.get("agent")) if is_subagent else "",
        )

    def _billed(self, row: JsonObject) -> tuple[Usage, str]:
        """A message's usage, and an id that its copy in a fork has too."""
        counts, cost = counts_of(row), _cost(row)
        if row["time_created"] >= self.created:
            self.own_counts = {key: self.own_counts[key] + counts[key] for key in COUNTS}
            self.own_cost += cost
        self.model = model_of(row) or self.model
        ended = as_dict(row.get("time")).get("completed")
        usage = _usage(counts, cost) if row.get("tokens") else NO_USAGE
        return usage, f"{row['time_created']} {usage.input} {usage.output} {ended}"

    def _reply(self, row: JsonObject) -> None:
        usage, request_id = self._billed(row)
        parts = as_dicts(row.get("content"))
        calls = of_type(parts, "tool")
        if usage.input or usage.output or calls:
            self.add_request(usage, request_id)
        said = text_blocks(of_type(parts, "text"))
        for call in calls:
            said += self.add_call(as_text(call["id"]), call["name"], call["state"].get("input"))
        thoughts = text_blocks(of_type(parts, "reasoning"))
        self.context.append(self.reply(thoughts, said))
        ended = [call for call in calls if call["state"].get("status") in ("completed", "error")]
        # A plugin is not shown the results of a call's parallel siblings.
        self.context.arrive_together([self._result(call) for call in ended])

    def _result(self, call: JsonObject) -> int:
        state, times = call["state"], as_dict(call.get("time"))
        content = state.get("content")
        if state.get("error"):
            content = to_json({"error": state["error"], "content": content or []})
        self.set_time(as_time(times.get("completed")))
        failed, images = state["status"] == "error", images_in(content)
        position = self.add_result(as_text(call["id"]), text_blocks(content), failed, images, None)
        if pruned := as_time(times.get("pruned")):
            heappush(self.prunings, (pruned, position))
        return position

    def _prune(self) -> None:
        while self.prunings and self.prunings[0][0] <= (self.time or 0):
            _time, position = heappop(self.prunings)
            if self.context.between(position, position):
                self.prune(position, [CLEARED])

    def _compact(self, row: JsonObject) -> None:
        """Version 1 keeps the latest messages. Version 2 only quotes them, with results cut."""
        usage, request_id = self._billed(row)
        if usage.input:
            self.add_side_request("compaction", usage, side_id=request_id)
        times = as_dict(row.get("time"))
        start, end = as_time(times.get("created")), as_time(times.get("completed"))
        details = {
            "trigger": as_text(row.get("reason")),
            "seconds": start and end and end - start,
            "is_encrypted": bool(row.get("native")) and not row.get("summary"),
        }
        if row.get("status") == "completed":
            first_kept = self.first_positions.get(as_text(row.get("tail_start_id")), NEVER)
            summary = self.entries(
                "summary", [*text_blocks(row.get("summary")), *self._quoted(row)]
            )
            removed = self.context.summarise(first_kept, summary)
            self.add_compaction("summary", removed, total_tokens(summary), usage, **details)
        elif row.get("status") == "failed":
            self.add_compaction("failed", 0, 0, usage, **details)

    def _quoted(self, compaction: JsonObject) -> Iterator[str]:
        metadata = as_dict(compaction.get("metadata"))
        yield from text_blocks(metadata.get("recent"))
        for row in dropwhile(lambda row: row["id"] != metadata.get("keepID"), self.messages):
            yield from text_blocks(row.get("text"))
            for part in as_dicts(row.get("content")):
                if state := as_dict(part.get("state")):
                    yield f"{part.get('name')}({to_json(state.get('input'))})"
                    yield "\n".join(text_blocks(state.get("content")))[:_QUOTED_CHARACTERS]
                elif part.get("type") == "text":
                    yield as_text(part.get("text"))

    def _unlisted_usage(self, session: JsonObject) -> None:
        """A session's own totals also have its title, and the requests that were reverted."""
        # Those of a fork that version 1 made have the copies too.
        if self.has_copies and not session.get("fork_session_id"):
            return
        totals = {key: as_count(session.get(f"tokens_{key}")) or 0 for key in COUNTS}
        counts = {key: max(totals[key] - self.own_counts[key], 0) for key in COUNTS}
        if any(counts.values()):
            usage = _usage(counts, max(_cost(session) - self.own_cost, 0))
            self.add_side_request("other", usage, side_id=f"rest of {session['id']}")


class OpenCodeUsageReader(UsageOnly, OpenCodeReader):
    def _result(self, call: JsonObject) -> int:
        return 0


def _cost(row: JsonObject) -> float:
    return as_dollars(row.get("cost")) or 0.0


def _usage(counts: dict[str, int], cost: float) -> Usage:
    """No count is part of another."""
    written, reasoning = counts["cache_write"], counts["reasoning"]
    miss, output = counts["input"] + written, counts["output"] + reasoning
    return Usage(counts["cache_read"], miss, output, written, 0, reasoning, cost=cost)
