"""A session's requests as tables and JSON."""

from collections.abc import Sequence
from typing import Any

from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
from slimtui.ledger.context.timeline import RequestContents, RequestSize, Timeline
from slimtui.report.bill import PART_NAMES
from slimtui.report.findings import call_name
from slimtui.report.paths import is_about_a_file, short_subject
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent
from slimtui.stores.model import Compaction, Entry, EntryKind, Session

BAR_WIDTH = 40
STEP_PARTS = {
    "fixed": PART_NAMES["fixed"],
    "results": N_("tool results"),
    "reasoning": N_("reasoning"),
    "rest": N_("prompts and replies"),
    "unexplained": N_("not in the log"),
}
"""The fields of a `RequestSize` that add up to its size, in the order of a prompt."""
_GLYPHS = "▓█▒░·"
_ENTRY_NAMES = {
    "system": N_("system prompt"),
    "tools": N_("tool definitions"),
    "instructions": N_("instruction files"),
    "skill": N_("skill"),
    "skill_description": N_("description of a skill"),
    "image": N_("image"),
    "prompt": N_("user's prompt"),
    "injected": N_("message added by the agent"),
    "reply": N_("reply"),
    "reasoning": N_("reasoning"),
    "result": N_("tool result"),
    "pruned": N_("shortened result"),
    "summary": N_("compaction summary"),
}
_COMPACTION_NAMES = {
    "summary": N_("summary"),
    "prune": N_("old results cut"),
    "failed": N_("failed"),
}


def entry_name(entry: Entry) -> str:
    """A result's tool and subject, or what kind of entry it is."""
    if entry.result:
        return call_name(entry.result)
    return _(entry.name or _ENTRY_NAMES.get(entry.label, entry.label))


def makeup_table(
    session: Session, contents: RequestContents, predicted: int
) -> Table[tuple[str, int]]:
    """What one request carried. `predicted` is its size under the current settings."""
    step = contents.step
    rows = [
        (_(name), getattr(step, part)) for part, name in STEP_PARTS.items() if getattr(step, part)
    ]
    rows += [
        (_("all, estimated") if step.reported is None else _("all, as billed"), step.size),
        (_("with the current settings"), predicted),
    ]
    note = ""
    if step.reported and not any(entry.label == "tools" for entry in session.entries):
        note = _(
            "This log does not hold the system prompt and tools, so their size is what the first "
            "request reported beyond its messages."
        )
    columns: list[Column[tuple[str, int]]] = [
        Column("", lambda row: row[0], stretch=True),
        Column(_("tokens"), lambda row: row[1], count),
        Column(_("share"), lambda row: row[1] / max(step.size, 1), percent),
    ]
    return Table(_("What request {step} carried").format(step=step.number), columns, rows, note)


def largest_table(contents: RequestContents) -> Table[Entry]:
    """A row opens its `result`; a reasoning row opens as a `CutReasoning` of its `text`."""
    columns: list[Column[Entry]] = [
        Column(_("tool"), lambda entry: entry.result.call.tool if entry.result else ""),
        Column(
            _("item"),
            lambda e: short_subject(e.result, e.result.project) if e.result else entry_name(e),
            stretch=True,
            keeps_end=lambda entry: bool(entry.result and is_about_a_file(entry.result)),
        ),
        Column(_("tokens"), contents.tokens.get, count),
        Column(_("share"), lambda entry: contents.tokens[entry] / max(contents.total, 1), percent),
        Column(_("since request"), lambda entry: entry.first + 1, count, optional=True),
        Column(_("times sent"), lambda entry: entry.sends, count),
    ]
    title = _("The largest items in request {step}").format(step=contents.step.number)
    return Table(title, columns, contents.largest)


def reasoning_table(session: Session) -> Table[Entry]:
    blocks = [entry for entry in session.entries if entry.kind is EntryKind.REASONING]
    columns: list[Column[Entry]] = [
        Column(_("since request"), lambda entry: entry.first + 1, count),
        Column(_("tokens"), lambda entry: entry.tokens, count),
        Column(_("times sent"), lambda entry: entry.sends, count),
        Column(_("begins"), _opening, stretch=True),
    ]
    return Table(_("Reasoning, largest first"), columns, sorted(blocks, key=lambda e: -e.tokens))


def compaction_table(timeline: Timeline, contents: RequestContents) -> Table[Compaction]:
    net = timeline.net_tokens
    columns: list[Column[Compaction]] = [
        Column(_("before request"), lambda row: row.request + 1, count),
        Column(
            _("kind"),
            _compaction_name,
            stretch=True,
            tone=lambda row: "warning" if row.kind == "failed" else "",
        ),
        Column(_("removed"), lambda row: timeline.billed_tokens(row)[0], count),
        Column(_("replaced by"), lambda row: timeline.billed_tokens(row)[1], count),
        Column(_("freed"), net, count, tone=lambda row: "bad" * (net(row) < 0)),
    ]
    note = _(
        "Successful compactions in the whole session: {count}. They freed {tokens} tokens."
    ).format(count=contents.compaction_count, tokens=count(contents.compacted))
    return Table(_("Latest compactions"), columns, contents.compactions, note)


def series_table(
    steps: Sequence[RequestSize], predicted: Sequence[int], shown: Sequence[RequestSize]
) -> Table[RequestSize]:
    """The `shown` ones of `steps`, each with a bar."""
    scale = BAR_WIDTH / max(1, *(step.size for step in steps))

    def bar(step: RequestSize) -> str:
        drawn, tokens = "", 0
        for part, glyph in zip(STEP_PARTS, _GLYPHS, strict=True):
            tokens += getattr(step, part)
            drawn = drawn.ljust(round(tokens * scale), glyph)
        return f"{drawn} ◂" if step.compactions else drawn

    columns: list[Column[RequestSize]] = [
        Column(_("request"), lambda step: step.number, count),
        Column(_("turn"), lambda step: step.turn, count, optional=True),
        Column(_("tokens"), lambda step: step.size, count),
        Column(_("would be"), lambda step: predicted[step.number - 1], count),
        Column("", bar),
    ]
    keys = [f"{glyph} {_(name)}" for glyph, name in zip(_GLYPHS, STEP_PARTS.values(), strict=True)]
    note = "  ".join([*keys, _("◂ after a compaction")])
    return Table(_("Context size over the requests"), columns, shown, note)


def steps_to_show(timeline: Timeline, current: RequestSize, limit: int) -> list[RequestSize]:
    """About `limit` steps, evenly spread, with the current, the peak and those at compactions."""
    steps = timeline.steps
    compacted = [step for step in steps if step.compactions]
    compacted.sort(key=lambda step: -sum(map(timeline.net_tokens, step.compactions)))
    marked = [step.number - 1 for step in compacted[: limit // 4]]
    spread = limit - 2 * len(marked)
    indexes = {round(part * (len(steps) - 1) / (spread - 1)) for part in range(spread)}
    indexes |= {current.number - 1, timeline.peak.number - 1, *marked}
    return [steps[index] for index in sorted(indexes | {max(i - 1, 0) for i in marked})]


def contents_json(
    timeline: Timeline, contents: RequestContents, predicted: Sequence[int]
) -> dict[str, Any]:
    session, steps = timeline.session, timeline.steps
    return {
        "session": session.id,
        "title": session.title,
        "step": contents.step.number,
        "requests": len(steps),
        "turns": contents.step.turn,
        "totalTokens": contents.total,
        "surfaceTokens": contents.surface,
        "contextLimitTokens": contents.limit,
        "contextWindow": session.context_window,
        "pressure": contents.pressure,
        "largest": [
            entry_json(entry) | {"tokens": tokens, "share": tokens / max(contents.surface, 1)}
            for entry, tokens in contents.tokens.items()
        ],
        "compactions": [
            {
                "step": compaction.request + 1,
                "kind": compaction.kind,
                "removedTokens": removed,
                "addedTokens": added,
                "netTokens": removed - added,
            }
            for compaction in contents.compactions
            for removed, added in [timeline.billed_tokens(compaction)]
        ],
        "compactedTokens": contents.compacted,
        "series": [
            {
                "step": step.number,
                "turn": step.turn,
                "time": step.time,
                **{part: getattr(step, part) for part in STEP_PARTS},
                "tokens": step.size,
                "predictedTokens": size,
                "reportedTokens": step.reported,
                "compactions": [compaction.kind for compaction in step.compactions],
            }
            for step, size in zip(steps, predicted, strict=True)
        ],
        "gaps": session.gaps,
    }


def entry_json(entry: Entry) -> dict[str, Any]:
    call = entry.result.call if entry.result else None
    named = {"callId": call.id, "tool": call.tool, "subject": call.subject} if call else {}
    sizes = {"tokens": entry.tokens, "turn": entry.turn, "sends": entry.sends}
    return {"kind": entry.label} | named | sizes


def _opening(entry: Entry) -> str:
    try:
        return "".join(entry.text.load())[:200] if entry.text else ""
    except SlimtuiError:
        return ""


def _compaction_name(compaction: Compaction) -> str:
    return _(_COMPACTION_NAMES.get(compaction.kind, compaction.kind))
