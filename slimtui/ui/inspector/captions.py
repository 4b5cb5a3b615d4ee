"""The lines above and below a comparison: what it is of, and why the cursor's line fared so."""

from collections.abc import Sequence

from slimtui.engines.result import Fate, Slimmed
from slimtui.i18n import _
from slimtui.report.comparison.rows import ComparisonRow
from slimtui.report.comparison.signs import explain_budget, explain_line
from slimtui.report.comparison.subject import Subject
from slimtui.report.words import count, percent, plain, signed
from slimtui.ui.actions import Action, LineAction, Shared
from slimtui.ui.inspector.painter import Painter
from slimtui.ui.keymap import Keymap
from slimtui.ui.lines import (
    Line,
    fit,
    fit_end,
    indented,
    joined,
    paragraph,
    ruled,
    spread,
    tint,
    width_of,
    wrap,
)
lazy from slimtui.ledger.findings import Finding
lazy from slimtui.report.findings import KIND_NAMES, sentence

EXPLANATION_LINES = 3
_FATE_TONES = {
    Fate.KEPT: "good",
    Fate.OMITTED: "warning",
    Fate.REWRITTEN: "rewritten",
    Fate.REFERENCED: "referenced",
}


def draw_subject(
    subject: Subject,
    slimmed: Slimmed | None,
    pinned: Slimmed | None,
    width: int,
    remarks: Sequence[str] = (),
) -> list[Line]:
    kind: Line = [(f" {plain(subject.kind)} ", "key")]
    title: Line = [*kind, (plain(subject.name), "strong")]
    where: Line = [(f"{plain(subject.source())} ", "muted")]
    first = spread(title, where, width) if width_of(title + where) < width else fit(title, width)
    if subject.is_path and width_of(title) > width:
        first = [*kind, *fit_end(plain(subject.name), "strong", width - width_of(kind))]
    if not subject.kind:
        return [[], *indented(paragraph(subject.name, width - 1, "warning"))]
    if slimmed is None:
        return [first, [(f" {_('slimming…')}", "muted")]]
    stats = slimmed.stats
    words = _("saves {share}, omits {count} lines") if stats["omittedLines"] else _("saves {share}")
    saved = words.format(
        share=percent(1 - stats["tokensOut"] / max(stats["tokensIn"], 1)),
        count=count(stats["omittedLines"]),
    )
    referenced = sum(span.stop - span.start for span in slimmed.spans if span.target)
    known = _("leaves out {count} lines that the model has").format(count=count(referenced))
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
        [(known, "referenced")] * bool(referenced),
        *([(remark, "warning")] for remark in (*subject.remarks(), *remarks)),
    ]
    return [first, *indented(wrap(joined(groups), width - 1))]


def draw_explanation(
    painter: Painter,
    row: ComparisonRow,
    findings: Sequence[Finding],
    can_keep: bool,
    keys: Keymap,
    width: int,
) -> list[Line]:
    """The rule, a finding, and what a key would do about it; the score gets any room left."""
    if painter.slimmed is None:
        return [[("─" * width, "faint")]]

    def offer(action: Action, text: str) -> Line:
        return tint([(f"{keys.label(action)} ", "key"), (text, "")], action.link)

    text, stop, notes = painter.text, row.line + row.lines, list[Line]()
    if not row.lines:
        rule: Line = [(_("The engine adds this line."), "muted")]
    elif row.lines > 1:
        first, last = text.label(row.line), text.label(stop - 1)
        rule = [(_("Lines {first}-{last} are folded.").format(first=first, last=last), "muted")]
        notes += [offer(Shared.OPEN, _("unfolds them."))] * (not row.span.target)
    else:
        why, score = explain_line(painter.slimmed, row.line, text.label(row.line))
        rule, notes = [(plain(why), _FATE_TONES[row.span.fate])], [[(score, "muted")]]
    if row.span.target:
        # The marker is often too long for its side.
        marker = [(plain(" ".join(row.span.output)), "referenced")]
        notes = [offer(Shared.OPEN, _("shows where the model has it.")), marker]
    if can_keep:
        words = _("shows what would keep this line, and at what price.")
        notes.insert(0, offer(LineAction.KEEP_LINE, words))
    if here := [f for f in findings if any(row.line <= line < stop for line in f.lines)]:
        kind = (f"! {_(KIND_NAMES[here[0].kind])} ", "bad strong")
        notes.insert(0, [kind, (plain(sentence(here[0])), "")])
    lines = [rule, *notes][:EXPLANATION_LINES]
    wrapped = [part for line in lines[:2] for part in wrap(line, width - 3)]
    # Wrapping must not push the offer of a key out of view.
    if len(wrapped) + bool(can_keep and here) <= EXPLANATION_LINES:
        lines = [*wrapped, *lines[2:]]
    head, *rest = (line if width_of(line) <= width - 2 else fit(line, width - 2) for line in lines)
    return [
        ruled(head, width),
        *([("  ", ""), *line] for line in rest),
    ]
