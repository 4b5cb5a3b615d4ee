"""Slim one result: the steps that lose nothing, then the budget, if there is one."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from operator import is_not

from slimtui.engines.base import Analysis
from slimtui.engines.context import Context, Exchange, Origin
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.envelopes import reports_failure
from slimtui.engines.once.gaps import Gap, find_gaps, may_draw_on, with_way_back
from slimtui.engines.once.options import MIN_SAVED, Steps, is_short, steps_in
from slimtui.engines.once.repeating import asks_again
from slimtui.engines.once.result import ASKED_AGAIN, LITTLE_TO_GAIN, OnceSlimmed
from slimtui.engines.once.writing import Written, as_it_is, write
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.steering import budget_for
lazy from slimtui.engines.once.cutting import Cutter

MOST_CALLS_BACK = 400
"""A model could hardly follow a reference further, and a step's cost stops growing here."""


class OnceAnalysis(Analysis):
    def __init__(self, blocks: Sequence[str], origin: Origin, context: Context) -> None:
        self._texts = list(blocks)
        self._origin = origin
        # The caller's list may grow before a selection needs it.
        self._context = Context(context.call, context.earlier[-MOST_CALLS_BACK:])
        self._drafts: dict[Steps, _Draft] = {}

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        return self._draft(settings).select(settings, notes or [None] * len(self._texts))

    def holds_in(self, context: Context, settings: Settings) -> bool:
        own, other = self._context.earlier, context.earlier[-MOST_CALLS_BACK:]
        if own == other:
            return True
        differ = list(map(is_not, own, other))
        differing = [*compress(own, differ), *compress(other, differ)]
        return self._draft(settings).holds_after(other, differing)

    def _draft(self, settings: Settings) -> _Draft:
        steps = steps_in(settings)
        if (draft := self._drafts.get(steps)) is None:
            blocks = [Block(text, self._call, steps) for text in self._texts]
            draft = self._drafts[steps] = _Draft(blocks, self._call)
        return draft

    @cached_property
    def _call(self) -> Call:
        return Call(self._origin, self._context, reports_failure(self._origin, self._texts))


class _Draft:
    """A result under one choice of steps, for any budget."""

    def __init__(self, blocks: list[Block], call: Call) -> None:
        self._blocks = blocks
        self._call = call

    def select(self, settings: Settings, notes: Sequence[str | None]) -> Slimmed:
        blocks, origin = self._blocks, self._call.origin
        written = [
            self._write(block, gaps, note, settings[MIN_SAVED])
            for block, gaps, note in zip(blocks, self._gaps, notes, strict=True)
        ]
        slimmed = OnceSlimmed(written, origin, settings, LITTLE_TO_GAIN)
        budget = budget_for(origin, settings)
        is_over_budget = 0 < budget < slimmed.stats["tokensOut"]
        if (slimmed.changed or is_over_budget) and self._is_asked_again:
            return OnceSlimmed(list(map(as_it_is, blocks)), origin, settings, ASKED_AGAIN)
        if is_over_budget:
            return self._cutter.cut(budget, slimmed.stats["tokensOut"], settings, notes)
        return slimmed

    def holds_after(self, earlier: Sequence[Exchange], differing: Sequence[Exchange]) -> bool:
        """`differing` has what is in only one of `earlier` and its own context."""
        return (
            not any(may_draw_on(block, differing) for block in self._blocks if not _is_tiny(block))
            and asks_again(self._call, self._blocks, earlier) == self._is_asked_again
        )

    @cached_property
    def _gaps(self) -> list[list[Gap]]:
        return [[] if _is_tiny(block) else find_gaps(block) for block in self._blocks]

    @cached_property
    def _is_asked_again(self) -> bool:
        return asks_again(self._call, self._blocks, self._call.context.earlier)

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self._blocks, self._gaps, self._call)

    def _write(self, block: Block, gaps: list[Gap], note: str | None, least_saving: int) -> Written:
        if not _is_tiny(block):
            written = write(block, with_way_back(gaps, self._call, note))
            if block.tokens - written.tokens >= least_saving:
                return written
        return as_it_is(block)


def _is_tiny(block: Block) -> bool:
    return is_short(len(block.lines), len(block.original)) and not block.removed
