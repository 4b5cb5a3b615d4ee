"""Slim one result: the steps that lose nothing, then the budget, if there is one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from slimtui.engines.base import Analysis
from slimtui.engines.context import Context, Origin
from slimtui.engines.lazy import lazy
from slimtui.engines.measure import tokens
from slimtui.engines.once import markers
from slimtui.engines.once.envelopes import reports_failure
from slimtui.engines.once.options import MIN_SAVED, Steps, steps_in
from slimtui.engines.once.planning import Call, Gap, Plan, with_remark
from slimtui.engines.once.reading import read_output
from slimtui.engines.once.repeating import asks_again
from slimtui.engines.once.result import ASKED_AGAIN, LITTLE_TO_GAIN, OnceSlimmed
from slimtui.engines.once.writing import Written, as_a_quotation, as_it_is, write
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.steering import budget_for

if TYPE_CHECKING:
    from slimtui.engines.once.cutting import Cutter


class OnceAnalysis(Analysis):
    def __init__(self, blocks: Sequence[str], origin: Origin, context: Context) -> None:
        self._blocks = list(blocks)
        self._origin = origin
        # The caller's list may grow before a selection needs it.
        self._context = Context(context.call, tuple(context.earlier))
        self._plans: dict[Steps, list[Plan]] = {}
        self._cutters: dict[Steps, Cutter] = {}

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        steps = steps_in(settings)
        if steps not in self._plans:
            self._plans[steps] = [Plan(block, self._call, steps) for block in self._blocks]
        plans = self._plans[steps]
        if asks_again(
            self._origin, self._context, [run for each in plans for run in each.numbered_runs]
        ):
            return self._result(plans, list(map(_unchanged, plans)), settings, ASKED_AGAIN)
        written = [
            self._write(plan, notes[index] if notes else None, settings[MIN_SAVED])
            for index, plan in enumerate(plans)
        ]
        slimmed = self._result(plans, written, settings, LITTLE_TO_GAIN)
        budget = budget_for(self._origin, settings)
        if 0 < budget < slimmed.stats["tokensOut"]:
            return self._cut(plans, budget, slimmed.stats["tokensOut"], settings, notes)
        return slimmed

    @lazy
    def _call(self) -> Call:
        failed = self._origin.is_error or reports_failure(self._blocks)
        return Call(self._origin, self._context, failed)

    def _result(
        self, plans: list[Plan], written: list[Written], settings: Settings, why_whole: str
    ) -> OnceSlimmed:
        return OnceSlimmed(plans, written, self._origin, settings, why_whole)

    def _write(self, plan: Plan, note: str | None, least_saving: int) -> Written:
        if len(plan.block) >= least_saving:
            written = write(plan, self._with_way_back(plan.gaps, note))
            if tokens(plan.block) - tokens(written.block) >= least_saving:
                return written
        return _unchanged(plan)

    def _with_way_back(self, gaps: list[Gap], note: str | None) -> list[Gap]:
        """Let the first reference say how to get its lines, should their first copy be gone."""
        first = next((index for index, gap in enumerate(gaps) if not gap.is_repeat), None)
        if first is None:
            return gaps
        if self._call.file:
            way_back = markers.read_hint(self._call.file_name)
        else:
            # Running a command again may be slow, or do harm.
            way_back = note if note and not self._call.is_safe_to_repeat else markers.REPEAT_HINT
        return [*gaps[:first], with_remark(gaps[first], way_back), *gaps[first + 1 :]]

    def _cut(
        self,
        plans: list[Plan],
        budget: int,
        uncut: int,
        settings: Settings,
        notes: Sequence[str | None],
    ) -> Slimmed:
        from slimtui.engines.focus import FocusAnalysis
        from slimtui.engines.once.cutting import Cutter

        steps = steps_in(settings)
        if steps not in self._cutters:
            self._cutters[steps] = Cutter(plans, self._origin)
        step = "readMaxResultTokens" if self._origin.tool == "read" else "maxResultTokens"
        if cut := self._cutters[steps].cut(budget, uncut, settings, notes, step):
            written, choice = cut
            return OnceSlimmed(plans, written, self._origin, settings, "", choice)
        # The references alone are over the budget, so there is no room for any.
        return FocusAnalysis(self._blocks, self._origin).cut(budget, settings, notes)


def _unchanged(plan: Plan) -> Written:
    return as_a_quotation(plan) if read_output(plan.original) else as_it_is(plan)
