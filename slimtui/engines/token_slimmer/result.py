"""The plugin's answer for one result, with the reasons behind it."""

from bisect import bisect_right
from collections.abc import Sequence

from slimtui.engines.original import Original
from slimtui.engines.result import Fate, LineReport, Reason, Slimmed, Span, Verdict
from slimtui.engines.settings import Settings
from slimtui.engines.text.content_type import FACTORS
from slimtui.engines.text.measure import units
from slimtui.engines.token_slimmer.block import ResultBlock
from slimtui.engines.token_slimmer.body import Body
from slimtui.engines.token_slimmer.bounding import BoundedBody, Choice
from slimtui.engines.token_slimmer.lines import ERROR, NEIGHBOUR, OUTLIER, Lines
from slimtui.engines.token_slimmer.scoring import BLANK, score_parts
from slimtui.engines.token_slimmer.served import ServedBlocks
from slimtui.i18n import N_, _

_PROTECTIONS = (
    (ERROR, Reason.FAILURE, N_("an error line, which stays whatever it costs")),
    (OUTLIER, Reason.OUTLIER, N_("it holds a number far from the others in its column")),
    (NEIGHBOUR, Reason.CONTEXT, N_("within two lines of an error or an outlier")),
)
_PROTECTION_POINTS = ((ERROR, N_("error line"), 10000), (OUTLIER, N_("numeric outlier"), 5000))


class TokenSlimmerResult(Slimmed):
    def __init__(
        self,
        original: Original,
        settings: Settings,
        budget: int | None,
        served: ServedBlocks,
        choices: Sequence[Choice],
    ) -> None:
        self.original = original
        self._settings = settings
        self._budget = budget
        self._served = served
        self._choices = choices
        self.blocks = list(served.texts)
        self.changed = served.changed
        self.stats = served.stats.copy()

    def _spans(self) -> Sequence[Span]:
        return self._served.spans

    @property
    def verdict(self) -> Verdict:
        largest = max(self._served.blocks, key=lambda block: len(block.text), default=None)
        kind = largest.content_type(self._settings) if largest else "text"
        return Verdict(kind, FACTORS[kind], self._budget, self._remark())

    def heat(self) -> bytes:
        return b"".join(
            block.heat(self._body(index), self._settings)
            for index, block in enumerate(self._served.blocks)
        )

    def explain(self, line: int) -> LineReport:
        index, own = self.original.locate(line)
        block = self._served.blocks[index]
        own -= block.prefix.count("\n")
        if not 0 <= own < len(block.source):
            rule = _("part of the read's envelope, which is outside the budget")
            return LineReport(Fate.KEPT, Reason.ENVELOPE, rule, 0, ())

        span = self.span_at(line)
        body = self._body(index)
        scored = body.scored
        position = bisect_right(body.reduction.places, 2 * own) - 1
        parts = _parts(scored, own if scored is block.source else position, block, self._settings)
        if not self.changed:
            reason, rule = Reason.WHOLE, _("the result is left whole")
        elif span.fate is Fate.REWRITTEN:
            reason, rule = Reason.REDUCED, _("trimmed, folded or cut before the budget was applied")
        else:
            reason, rule = self._rule(index, position, span.fate, blank=not parts)
            if scored is block.source and position != own and reason is not Reason.WHOLE:
                rule = _("folding moved it to the place of another line, whose fate it got")
        return LineReport(span.fate, reason, rule, sum(points for _name, points in parts), parts)

    def _body(self, index: int) -> Body:
        outcomes = self._served.outcomes
        return outcomes[index].body if outcomes else self._served.blocks[index].untouched

    def _rule(self, index: int, position: int, fate: Fate, blank: bool) -> tuple[Reason, str]:
        outcome, choice = self._served.outcomes[index], self._choices[index]
        if outcome.marked is None:
            return Reason.WHOLE, _("no line of this block is omitted")
        if fate is Fate.OMITTED:
            if position in choice.given_back:
                return Reason.GIVEN_BACK, _("chosen, then given back to make room for the markers")
            if blank:
                return Reason.NO_ROOM, _("a blank line is never chosen for its score")
            return Reason.NO_ROOM, _("lines with higher scores took the budget")
        for bit, reason, rule in _PROTECTIONS:
            if outcome.body.scored.protection[position] & bit:
                return reason, _(rule)
        if position in choice.opening:
            return Reason.OPENING, _("among the opening lines")
        if position in choice.closing:
            return Reason.CLOSING, _("among the closing lines")
        return Reason.SCORE, _("it scored high enough, and there was room for it")

    def _remark(self) -> str:
        served = self._served
        if self._budget is None:
            if not self._settings["enabled"]:
                return _("Left whole: the plugin is disabled.")
            return _("Left whole: a budget of 0 turns slimming off.")
        for index, outcome in enumerate(served.outcomes):
            if outcome.guard_line is not None:
                return self._guard_remark(index, outcome, outcome.guard_line)
        protected = sum(o.body.scored.protected_cost for o in served.outcomes if not self._fits(o))
        if not served.changed:
            if served.rewritten:
                return _("Left whole: with its markers it would be no shorter.")
            if protected > self._budget:
                return _("Left whole, over budget: every line is an error, an outlier or near one.")
            return _("Left whole: it is within the budget.")
        if protected > self._budget:
            return _(
                "Over budget: errors, outliers and the lines around them alone cost {tokens}"
                " tokens, and the plugin never omits those."
            ).format(tokens=f"{protected:,}")
        if not served.stats["budgetExceeded"]:
            return ""
        if any(o.marked and o.marked.is_empty for o in served.outcomes):
            return _("Over budget: not one line of a block fits, so a marker stands for all of it.")
        return _("Over budget: the markers do not fit beside the lines that must stay.")

    def _fits(self, outcome: BoundedBody) -> bool:
        """Whether the only block passed without a choice, so that nothing is known of its lines."""
        return len(self.blocks) == 1 and outcome.body.lines.tokens <= (self._budget or -1)

    def _guard_remark(self, index: int, outcome: BoundedBody, line: int) -> str:
        envelope = self._served.blocks[index].prefix.count("\n")
        original = sum(self.original.sizes[:index]) + envelope
        original += outcome.body.reduction.places[line] // 2
        return _(
            "Left whole: the plugin omits nothing if it would lose a very long line. Line {line}"
            " has {length} characters, and payloadLineGuardChars is {limit}."
        ).format(
            line=original + 1,
            length=f"{units(outcome.body.lines[line]):,}",
            limit=f"{self._settings['payloadLineGuardChars']:,}",
        )


def _parts(
    lines: Lines, line: int, block: ResultBlock, settings: Settings
) -> tuple[tuple[str, float], ...]:
    rules = block.rules(settings)
    score = lines.scores(rules)[line]
    if score == BLANK:
        return ()
    bits = lines.protection[line]
    protection = [(_(name), points) for bit, name, points in _PROTECTION_POINTS if bits & bit]
    return (*protection, *score_parts(lines[line], score, rules))
