"""One result, ranked once and then cut to any budget, with the reason for each line."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from slimtui.engines.base import Analysis
from slimtui.engines.context import Origin
from slimtui.engines.focus.ranked import RankedLines
from slimtui.engines.focus.rankings.choose_ranking import rank_block
from slimtui.engines.focus.rankings.ranking import ENVELOPE, REASONS
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.focus.writing import CutText
from slimtui.engines.original import Original
from slimtui.engines.result import (
    Fate,
    LineReport,
    Reason,
    Slimmed,
    Span,
    Verdict,
    omitted_lines,
    stats_of,
)
from slimtui.engines.settings import Settings
from slimtui.engines.steering import KEEP_LINES, budget_for
from slimtui.engines.text.measure import tokens
from slimtui.i18n import N_, _

_POINTS = 100
_KEPT_RULES = {
    Reason.WHOLE: N_("the whole text is within the budget"),
    Reason.ENVELOPE: N_("it frames the content"),
    Reason.FAILURE: N_("it is a failure, or part of one"),
    Reason.OUTLIER: N_("it stands out among like lines"),
    Reason.CONTEXT: N_("it stands next to a line that matters"),
    Reason.OPENING: N_("among the opening lines"),
    Reason.CLOSING: N_("among the closing lines"),
    Reason.STRUCTURE: N_("it is part of the outline or of a change"),
    Reason.SCORE: N_("its score was high enough"),
}


class FocusAnalysis(Original, Analysis):
    def __init__(self, blocks: Sequence[str], origin: Origin, path: str | None = None) -> None:
        super().__init__(blocks)
        self._origin, self._path = origin, path
        self._ranked: dict[str | None, RankedLines] = {}

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        """Intent changes nothing: the budget is a ceiling whatever was asked."""
        return FocusSlimmed(self, budget_for(self._origin, settings, self._path), settings, notes)

    @cached_property
    def _blocks(self) -> list[TextBlock]:
        return [TextBlock(text, self._origin.tool == "read") for text in self.texts or [""]]

    @cached_property
    def lines(self) -> list[str]:
        """The blocks' own, since a second copy of a long log would double the memory."""
        if len(self._blocks) == 1:
            return self._blocks[0].lines
        return list(chain.from_iterable(block.lines for block in self._blocks))

    def ranked(self, forced_type: str | None) -> RankedLines:
        # Threads that race here do the same work twice, and either answer serves.
        if forced_type not in self._ranked:
            rankings = [rank_block(block, forced_type) for block in self._blocks]
            self._ranked[forced_type] = RankedLines(self._blocks, rankings, self.lines)
        return self._ranked[forced_type]


class FocusSlimmed(Slimmed):
    original: FocusAnalysis

    def __init__(
        self,
        analysis: FocusAnalysis,
        budget: int,
        settings: Settings,
        notes: Sequence[str | None] = (),
    ) -> None:
        """Cut to `budget`, whatever budgets `settings` hold."""
        self.original = analysis
        self._budget = budget
        self._forced_type = settings.content_type
        self.changed = 0 < budget < analysis.tokens
        self.blocks, self.stats = list(analysis.texts), stats_of(analysis.tokens, analysis.tokens)
        if self.changed:
            self._wanted = self._ranked.wanted(settings[KEEP_LINES])
            self._cut = cut = CutText(self._ranked, budget, notes, self._wanted)
            self.blocks, size = cut.blocks, sum(map(tokens, cut.blocks))
            self.stats = stats_of(analysis.tokens, size, omitted_lines(cut.spans))

    @property
    def _ranked(self) -> RankedLines:
        return self.original.ranked(self._forced_type)

    def _spans(self) -> Sequence[Span]:
        return self._cut.spans

    @property
    def verdict(self) -> Verdict:
        remark = ""
        if not self._budget:
            remark = _("a budget of 0 changes nothing")
        elif not self.changed:
            remark = _("within the budget")
        return Verdict(self._forced_type or self.original.content_type, None, self._budget, remark)

    def heat(self) -> bytes:
        return self._ranked.heat

    def explain(self, line: int) -> LineReport:
        if found := self._ranked.in_body(line):
            ranking, place = found
            parts, reason = ranking.parts(place), REASONS[ranking.reasons[place]]
        else:
            parts, reason = {N_("frames the content"): ENVELOPE}, Reason.ENVELOPE
        fate = self.span_at(line).fate
        reason, rule = self._rule(line, fate, reason)
        points = [(_(name), float(round(_POINTS * value))) for name, value in parts.items()]
        shown = sorted((part for part in points if part[1]), key=lambda part: -abs(part[1]))
        return LineReport(fate, reason, _(rule), sum(value for _name, value in shown), tuple(shown))

    def _rule(self, line: int, fate: Fate, merit: Reason) -> tuple[Reason, str]:
        if not self.changed:
            rule = _KEPT_RULES[Reason.WHOLE] if self._budget else N_("there is no budget")
            return Reason.WHOLE, rule
        selection = self._cut.selection
        if fate == Fate.OMITTED or not selection:
            if merit == Reason.NOISE:
                return merit, N_("it is routine, and is left out even where there is room")
            if tokens(self.lines[line]) > self._budget // 2:
                return Reason.NO_ROOM, N_("it is too long for the room that was left")
            return Reason.NO_ROOM, N_("lines with higher scores took the budget")
        if line in selection.short_forms:
            return Reason.REDUCED, N_("it is very long, so only its most telling parts stay")
        if line in self._wanted:
            return Reason.SCORE, N_("it matches one of your keepLines patterns")
        if line in selection.fillers:
            return Reason.CONTEXT, N_("it is shorter than the marker that would replace it")
        if line in selection.companions and merit in (Reason.SCORE, Reason.NOISE):
            return Reason.STRUCTURE, N_("a kept line would mislead without it")
        return merit, _KEPT_RULES.get(merit, _KEPT_RULES[Reason.SCORE])
