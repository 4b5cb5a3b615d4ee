"""Following the links between Claude Code's rows, through rewinds and compactions."""

from slimtui.agents.claude.tools import CLEARED
from slimtui.stores.logs.builder import SessionBuilder
from slimtui.stores.logs.context import NO_STEP
from slimtui.stores.logs.entries import NewEntry, total_tokens
from slimtui.stores.logs.values import JsonObject, as_count, as_dict, as_text


class ChainBuilder(SessionBuilder):
    """Each row names its parent. A prompt, or a reply with its results, is one step."""

    def start(self) -> None:
        self.is_linked = False
        self.row_steps: dict[str, int] = {}
        self.row_positions: dict[str, tuple[int, int]] = {}
        """The first position of a row's nodes, and the one after their last."""
        self.summary_before: int | None = None
        self.least_size = 0
        """Of the next prompt, unless something leaves the context."""
        self.reasoning_tokens = 0

    def _standing(self, uuid: object) -> list[int]:
        start, stop = self.row_positions.get(as_text(uuid), (0, 0))
        return self.context.between(start, stop - 2)

    def _starts_chain(self, row: JsonObject) -> bool:
        """Some tools write logs in which no row has a parent, and there it means nothing."""
        parent = row.get("parentUuid", "")
        self.is_linked |= bool(parent)
        return parent is None and self.is_linked

    def _follow(self, row: JsonObject, may_branch: bool) -> None:
        """Go to the step of the row's parent. Results and notices often name an earlier one."""
        parent, step = as_text(row.get("parentUuid")), self.context.step
        if self._starts_chain(row):
            self.context.restart()
        else:
            step = self.row_steps.setdefault(parent, step) if parent else step
            if step == self.context.step or (not may_branch and self.context.leads_here(step)):
                return
            self.go_to(step)
        self.least_size = 0

    def _note_row(self, uuid: str, row: JsonObject) -> None:
        """A row that is not sent. Its parent may be stale, so only having none counts."""
        is_root = self._starts_chain(row)
        self.row_steps[uuid] = self.context.new_step(NO_STEP) if is_root else self._step_after(row)

    def _step_after(self, row: JsonObject) -> int:
        """A chain that has begun but has no message yet, or else the current step."""
        step = self.row_steps.get(as_text(row.get("parentUuid")), NO_STEP)
        is_unused = step > self.context.step and not self.context.step_positions[step]
        return step if is_unused else self.context.step

    def _prune(self, call_ids: object) -> None:
        for call_id in call_ids if isinstance(call_ids, list) else ():
            if (position := self.context.position_of(as_text(call_id))) is not None:
                self.prune(position, [CLEARED])
                self.least_size = 0

    def _retract(self, uuids: object) -> None:
        for uuid in uuids if isinstance(uuids, list) else ():
            for position in self._standing(uuid):
                self.context.replace([position], [])
                self.least_size = 0

    def _compact(self, uuid: str, metadata: JsonObject) -> None:
        listed = as_dict(metadata.get("preservedMessages"))
        segment = as_dict(metadata.get("preservedSegment"))
        if listed:
            rows = list(map(as_text, listed.get("uuids") or ()))
        else:
            rows = list(self.row_steps) if segment else []
            head, tail = as_text(segment.get("headUuid")), as_text(segment.get("tailUuid"))
            is_known = head in rows and tail in rows
            rows = rows[rows.index(head) : rows.index(tail) + 1] if is_known else []
        kept = sorted({position for each in rows for position in self._standing(each)})
        milliseconds = as_count(metadata.get("durationMs"))
        self.add_compaction(
            "summary",
            self.context.restart(kept),
            0,
            seconds=milliseconds / 1000 if milliseconds else None,
            trigger=as_text(metadata.get("trigger")),
            reported_tokens=as_count(metadata.get("preTokens")) or None,
        )
        self.row_steps.update(dict.fromkeys(rows, self.context.step))
        # What is kept follows the summary, unless it hangs from the boundary itself.
        is_tail = kept and (listed or segment).get("anchorUuid") != uuid
        self.summary_before = kept[0] if is_tail else None
        self.least_size = self.reasoning_tokens = 0

    def _summary(self, entries: list[NewEntry]) -> None:
        if self.summary_before is None:
            self.context.append(entries)
        else:
            self.context.insert_before(self.summary_before, entries)
            self.summary_before = None
        last = self.compactions[-1] if self.compactions else None
        if last and (last.kind, last.request) == ("summary", len(self.requests)):
            self.compactions[-1] = last._replace(
                added_tokens=last.added_tokens + total_tokens(entries)
            )
