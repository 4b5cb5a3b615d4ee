"""The sign beside each original line, and the sentences that explain a line and a result."""

from typing import NamedTuple

from slimtui.engines.result import Fate, LineReport, Reason, Slimmed
from slimtui.i18n import N_, _
from slimtui.report.words import count


class Sign(NamedTuple):
    glyph: str
    tone: str
    meaning: str
    name: str = ""
    """For a legend."""


HEAT_BARS = " ▁▂▃▄▅▆▇█"
SIGNS = {
    Reason.FAILURE: Sign("E", "bad", N_("kept as an error or failure"), N_("error")),
    Reason.OUTLIER: Sign(
        "O", "warning", N_("kept because it is unlike the other lines"), N_("unusual")
    ),
    Reason.CONTEXT: Sign(
        "~", "warning", N_("kept as the neighbour of an important line"), N_("neighbour")
    ),
    Reason.OPENING: Sign("^", "accent", N_("kept as an opening line"), N_("opening")),
    Reason.CLOSING: Sign("$", "accent", N_("kept as a closing line"), N_("closing")),
    Reason.STRUCTURE: Sign(
        "#", "accent", N_("kept as a heading or other structure"), N_("heading")
    ),
    Reason.SCORE: Sign("*", "good", N_("kept as one of the most telling lines"), N_("telling")),
    Reason.ENVELOPE: Sign("=", "muted", N_("kept as the agent's own notice"), N_("notice")),
    Reason.WHOLE: Sign(" ", "", N_("kept with the whole result")),
    Reason.NEW: Sign(" ", "", N_("kept because it is new to the model")),
    Reason.REDUCED: Sign(
        "%", "rewritten", N_("rewritten in a shorter form, or cut"), N_("shortened")
    ),
    Reason.SEEN: Sign(
        "@", "referenced", N_("left out because the model has it already"), N_("the model has it")
    ),
    Reason.NO_ROOM: Sign("-", "muted", N_("dropped for lack of room"), N_("no room")),
    Reason.GIVEN_BACK: Sign(
        "<", "muted", N_("dropped to make room for the markers"), N_("made room")
    ),
    Reason.NOISE: Sign("x", "muted", N_("dropped as noise"), N_("noise")),
}
_FATES = {
    Fate.KEPT: N_("Line {line} kept: {rule}"),
    Fate.OMITTED: N_("Line {line} dropped: {rule}"),
    Fate.REWRITTEN: N_("Line {line} rewritten: {rule}"),
    Fate.REFERENCED: N_("Line {line} left out: {rule}"),
}
FATE_SIGNS = {Fate.REWRITTEN: SIGNS[Reason.REDUCED], Fate.REFERENCED: SIGNS[Reason.SEEN]}
"""Such lines have one sign, whatever the rule."""


def sign_of(report: LineReport) -> Sign:
    return FATE_SIGNS.get(report.fate) or SIGNS[report.reason]


def explain_line(slimmed: Slimmed, line: int, number: int | None = None) -> tuple[str, str]:
    """The rule that decided a line, and its score's parts if scores decided anything.

    `number` is what to call the line.
    """
    report = slimmed.explain(line)
    rule = _(_FATES[report.fate]).format(line=number or line + 1, rule=report.rule)
    if slimmed.is_lossless or not slimmed.changed:
        return rule, ""
    terms = " ".join(
        f"{'-' if points < 0 else '+'} {name} {abs(round(points, 2)):g}"
        for name, points in report.parts
    ).removeprefix("+ ")
    score = _("importance {score}").format(score=f"{round(report.score, 2):g}")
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
