"""The lines above and below a comparison: what it is of, and why the cursor's line fared so."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from slimtui.engines.result import Fate, Slimmed
from slimtui.i18n import _
from slimtui.report.rows import Row
from slimtui.report.signs import explain_budget, explain_line
from slimtui.report.subject import Subject
from slimtui.report.words import count, percent, plain, signed
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.lines import Line, fit, fit_end, joined, spread, width_of, wrap

if TYPE_CHECKING:
    from slimtui.ledger.findings import Finding


def draw_subject(
    subject: Subject, slimmed: Slimmed | None, pinned: Slimmed | None, width: int
) -> list[Line]:
    kind: Line = [(f" {plain(subject.kind)} ", "key")]
    title: Line = [*kind, (plain(subject.name), "strong")]
    place: Line = [(f"{plain(subject.place())} ", "muted")]
    first = spread(title, place, width) if width_of(title + place) < width else fit(title, width)
    if subject.is_path and width_of(title) > width:
        first = [*kind, *fit_end(plain(subject.name), "strong", width - width_of(kind))]
    if slimmed is None:
        return [first, [(f" {_('scoring…')}", "muted")]]
    stats = slimmed.stats
    saved = _("saves {share}, omits {count} lines").format(
        share=percent(1 - stats["tokensOut"] / max(stats["tokensIn"], 1)),
        count=count(stats["omittedLines"]),
    )
    is_plain = not (stats["budgetExceeded"] or stats["payloadGuard"]) and slimmed.verdict.budget
    groups: list[Line] = [
        [(explain_budget(slimmed), "")],
        [
            (
                _("{change} against A").format(
                    change=signed(stats["tokensOut"] - pinned.stats["tokensOut"])
                ),
                "accent",
            )
        ]
        if pinned
        else [],
        [
            (plain(remark), "muted" if is_plain else "warning")
            for remark in [slimmed.verdict.remark]
            if remark
        ],
        [(saved, "good")] * slimmed.changed,
        *([(remark, "warning")] for remark in subject.remarks()),
    ]
    return [first, *([(" ", ""), *line] for line in wrap(joined(groups), width - 1))]


def draw_explanation(
    slimmed: Slimmed, text: NumberedText, row: Row, findings: Sequence["Finding"], width: int
) -> list[Line]:
    if not row.lines:
        lines: list[Line] = [[(_("The engine adds this line."), "muted")]]
    elif row.lines > 1:
        folded = _("Lines {first}-{last} are folded; Enter unfolds them.")
        lines = [
            [
                (
                    folded.format(
                        first=text.label(row.line), last=text.label(row.line + row.lines - 1)
                    ),
                    "muted",
                )
            ]
        ]
    else:
        rule, score = explain_line(slimmed, row.line, text.label(row.line))
        tone = "good" if row.span.fate is Fate.KEPT else "warning"
        lines = [[(plain(rule), tone)], [(score, "muted")]]
    stop = row.line + row.lines
    if here := [f for f in findings if any(row.line <= line < stop for line in f.lines)]:
        from slimtui.report.findings import KIND_NAMES, sentence

        lines.insert(
            1, [(f"! {_(KIND_NAMES[here[0].kind])} ", "bad strong"), (plain(sentence(here[0])), "")]
        )
    first, *rest = (part for line in lines for part in wrap(line, width - 3))
    return [
        [("─ ", "faint"), *first, (f" {'─' * width}", "faint")],
        *([("  ", ""), *line] for line in rest),
    ]
