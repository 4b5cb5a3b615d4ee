"""A selection as the screens want it: heat, a verdict, and each line's reason."""

from bisect import bisect_right
from collections.abc import Sequence

from slimtui.engines.focus.ranked import RankedLines
from slimtui.engines.focus.rankings.ranking import ENVELOPE, REASONS
from slimtui.engines.focus.scoring import ScoredResult
from slimtui.engines.focus.writing import CutText
from slimtui.engines.result import Fate, LineReport, Reason, Slimmed, Span, Verdict
from slimtui.engines.settings import Settings
from slimtui.engines.steering import KEEP_LINES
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


class FocusSlimmed(Slimmed):
    def __init__(
        self, scored: ScoredResult, budget: int, settings: Settings, notes: Sequence[str | None]
    ) -> None:
        self._scored = scored
        self._budget = budget
        self._forced_type = settings.content_type
        self.changed = 0 < budget < scored.tokens
        self._wanted = self._ranked.wanted(settings[KEEP_LINES]) if self.changed else []
        self._cut = CutText(self._ranked, budget, notes, self._wanted) if self.changed else None
        self.blocks = self._cut.blocks if self._cut else list(scored.texts)
        omitted = (
            [span for span in self._cut.spans if span.fate == Fate.OMITTED] if self._cut else []
        )
        self.stats = {
            "tokensIn": scored.tokens,
            "tokensOut": sum(map(tokens, self.blocks)) if self.changed else scored.tokens,
            "omittedLines": sum(span.stop - span.start for span in omitted),
            "budgetExceeded": False,
            "payloadLinesPreserved": 0,
            "payloadGuard": False,
        }

    @property
    def _ranked(self) -> RankedLines:
        return self._scored.ranked(self._forced_type)

    @property
    def lines(self) -> Sequence[str]:
        return self._scored.lines

    @property
    def spans(self) -> Sequence[Span]:
        return self._cut.spans if self._cut else [Span(Fate.KEPT, 0, len(self.lines), 0)]

    @property
    def verdict(self) -> Verdict:
        remark = ""
        if not self._budget:
            remark = _("a budget of 0 changes nothing")
        elif not self.changed:
            remark = _("within the budget")
        return Verdict(self._forced_type or self._scored.content_type, None, self._budget, remark)

    def heat(self) -> bytes:
        return self._ranked.heat

    def explain(self, line: int) -> LineReport:
        if found := self._ranked.in_body(line):
            ranking, place = found
            parts, reason = ranking.parts(place), REASONS[ranking.reasons[place]]
        else:
            parts, reason = {N_("frames the content"): ENVELOPE}, Reason.ENVELOPE
        fate = self.spans[bisect_right(self.spans, line, key=lambda span: span.start) - 1].fate
        reason, rule = self._rule(line, fate, reason)
        points = [(_(name), float(round(_POINTS * value))) for name, value in parts.items()]
        shown = sorted((part for part in points if part[1]), key=lambda part: -abs(part[1]))
        return LineReport(fate, reason, _(rule), sum(value for _name, value in shown), tuple(shown))

    def _rule(self, line: int, fate: Fate, merit: Reason) -> tuple[Reason, str]:
        if not self._cut:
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
