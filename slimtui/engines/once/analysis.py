"""Slim one result: the steps that lose nothing, then the budget, if there is one."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from operator import is_not

from slimtui.engines.base import Analysis
from slimtui.engines.context import Context, Origin
from slimtui.engines.once import result
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.gaps import Gap, find_gaps, may_draw_on, with_way_back
from slimtui.engines.once.options import MIN_SAVED, is_short, steps_in
from slimtui.engines.once.repeating import asks_again, recent_calls
from slimtui.engines.once.result import OnceSlimmed
from slimtui.engines.once.sources import MOST_CALLS_BACK
from slimtui.engines.once.writing import Written, as_it_is, write
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.steering import budget_for, own_budget
lazy from slimtui.engines.once.cutting import Cutter


class OnceAnalysis(Analysis):
    def __init__(self, blocks: Sequence[str], origin: Origin, context: Context) -> None:
        # The caller's list may grow before a selection needs it.
        context = context._replace(earlier=context.earlier[-MOST_CALLS_BACK:])
        self._call = Call(blocks, origin, context)
        self._drafts: dict[tuple[Settings, bool], _Draft] = {}

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        call, draft = self._call, self._draft(settings)
        origin, host, notes = call.origin, call.context.host, notes or [None] * len(draft.blocks)
        if own_budget(origin, settings, call.file) == 0:
            return draft.whole(settings, result.EXEMPT)
        slimmed: Slimmed = draft.select(settings, notes)
        if slimmed.changed and host.may_prune(slimmed.blocks):
            slimmed = self._draft(settings, keeps_ends=True).select(settings, notes)
        budget = budget_for(origin, settings, call.file)
        is_over_budget = 0 < budget < slimmed.stats["tokensOut"]
        if not (slimmed.changed or is_over_budget):
            return slimmed
        if is_over_budget:
            slimmed = draft.cutter.cut(budget, slimmed.stats["tokensOut"], settings, notes)
        if asks_again(call, draft.blocks, slimmed.blocks if slimmed.is_lossless else ()):
            return draft.whole(settings, result.ASKED_AGAIN)
        return slimmed

    def holds_in(self, context: Context, settings: Settings) -> bool:
        own, other = self._call.context.earlier, context.earlier[-MOST_CALLS_BACK:]
        differ = list(map(is_not, own, other))
        differing = [*compress(own, differ), *compress(other, differ)]
        return not differing or (
            recent_calls(self._call, own) == recent_calls(self._call, other)
            and not any(may_draw_on(block, differing) for block in self._draft(settings).blocks)
        )

    def _draft(self, settings: Settings, keeps_ends: bool = False) -> _Draft:
        key = steps_in(settings), keeps_ends
        if (draft := self._drafts.get(key)) is None:
            blocks = [Block(text, self._call, *key) for text in self._call.original.texts]
            draft = self._drafts[key] = _Draft(blocks, self._call)
        return draft


class _Draft:
    """A result under one choice of steps, for any budget."""

    def __init__(self, blocks: list[Block], call: Call) -> None:
        self.blocks = blocks
        self._call = call

    def select(self, settings: Settings, notes: Sequence[str | None]) -> OnceSlimmed:
        written = list(map(self._write, self.blocks, self._gaps, notes, strict=True))
        return OnceSlimmed(written, self._call, settings, result.LITTLE_TO_GAIN)

    def whole(self, settings: Settings, why: str) -> OnceSlimmed:
        return OnceSlimmed(list(map(as_it_is, self.blocks)), self._call, settings, why)

    @cached_property
    def cutter(self) -> Cutter:
        return Cutter(self.blocks, self._gaps, self._call)

    @cached_property
    def _gaps(self) -> list[list[Gap]]:
        return [[] if _is_tiny(block) else find_gaps(block) for block in self.blocks]

    def _write(self, block: Block, gaps: list[Gap], note: str | None) -> Written:
        if not _is_tiny(block):
            written = write(block, with_way_back(gaps, self._call, note))
            if block.tokens - written.tokens >= block.steps[MIN_SAVED]:
                return written
        return as_it_is(block)


def _is_tiny(block: Block) -> bool:
    return is_short(len(block.lines), len(block.original)) and not block.removed
