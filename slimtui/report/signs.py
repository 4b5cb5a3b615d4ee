"""The sign beside each original line, and the sentences that explain a line and a result."""

from typing import NamedTuple

from slimtui.engines.result import Fate, Reason, Slimmed
from slimtui.i18n import N_, _
from slimtui.report.words import count


class Sign(NamedTuple):
    glyph: str
    tone: str
    meaning: str


HEAT_BARS = " ▁▂▃▄▅▆▇█"
SIGNS = {
    Reason.FAILURE: Sign("E", "bad", N_("kept as an error or failure")),
    Reason.OUTLIER: Sign("O", "warning", N_("kept as an outlier")),
    Reason.CONTEXT: Sign("~", "warning", N_("kept as the neighbour of an important line")),
    Reason.OPENING: Sign("^", "accent", N_("kept as an opening line")),
    Reason.CLOSING: Sign("$", "accent", N_("kept as a closing line")),
    Reason.STRUCTURE: Sign("#", "accent", N_("kept as structure")),
    Reason.SCORE: Sign("*", "good", N_("kept for its score")),
    Reason.ENVELOPE: Sign("=", "muted", N_("outside the budget")),
    Reason.WHOLE: Sign(" ", "", N_("kept with the whole result")),
    Reason.REDUCED: Sign("%", "accent", N_("folded, cut or rewritten")),
    Reason.NO_ROOM: Sign("-", "muted", N_("dropped for lack of room")),
    Reason.GIVEN_BACK: Sign("<", "muted", N_("chosen, then given back to pay for the markers")),
    Reason.NOISE: Sign("x", "muted", N_("dropped as noise")),
}
_FATES = {
    Fate.KEPT: N_("Line {line} kept: {rule}"),
    Fate.OMITTED: N_("Line {line} dropped: {rule}"),
    Fate.REWRITTEN: N_("Line {line} rewritten: {rule}"),
}


def explain_line(slimmed: Slimmed, line: int) -> tuple[str, str]:
    """The rule that decided a line, and its score's parts."""
    report = slimmed.explain(line)
    rule = _(_FATES[report.fate]).format(line=line + 1, rule=report.rule)
    terms = " ".join(
        f"{'-' if points < 0 else '+'} {name} {abs(round(points, 2)):g}"
        for name, points in report.parts
    ).removeprefix("+ ")
    score = _("score {score}").format(score=f"{round(report.score, 2):g}")
    return rule, f"{score} = {terms}" if terms else score


def explain_budget(slimmed: Slimmed) -> str:
    """Type, factor and effective budget: `log ×0.8 → 1,540 tokens`."""
    verdict = slimmed.verdict
    words = [verdict.content_type]
    if verdict.factor is not None:
        words.append(f"×{verdict.factor:g}")
    if verdict.budget is not None:
        words.append(_("→ budget {count}").format(count=count(verdict.budget)))
    return " ".join(words)
