"""The context audit as tables and JSON."""

from collections.abc import Sequence
from typing import Any

from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
from slimtui.ledger.context import Advice, ContextAudit, Step, net_tokens
from slimtui.report.findings import call_name
from slimtui.report.table import Column, Table
from slimtui.report.words import count, moment, percent
from slimtui.stores.model import Compaction, Entry, EntryKind, Session

BAR_WIDTH = 36
_ENTRY_NAMES = {
    "system": N_("system prompt"),
    "tools": N_("tool definitions"),
    "prompt": N_("user's prompt"),
    "injected": N_("injected message"),
    "reply": N_("reply"),
    "reasoning": N_("reasoning"),
    "result": N_("tool result"),
    "pruned": N_("pruned result"),
    "summary": N_("compaction summary"),
}
_COMPACTION_NAMES = {"summary": N_("summary"), "prune": N_("pruning"), "failed": N_("failed")}
_ADVICE = {
    "compact": N_("The context is nearly full: compact it."),
    "prune": N_("One entry is large: prune it if it has done its job."),
    "clear": N_("The session is long and heavy: start a new one for the next task."),
    "subagent": N_("Several entries are large: give bulky reading to a subagent."),
    "continue": N_("There is room to spare: carry on."),
    "feedback": N_("Compactions have already removed this much, net of their summaries."),
}


def entry_name(entry: Entry) -> str:
    """A result's tool and subject, or what kind of entry it is."""
    if entry.result:
        return call_name(entry.result)
    return _(_ENTRY_NAMES.get(entry.label, entry.label))


def headline(session: Session, audit: ContextAudit) -> str:
    return _(
        "step {step} of {steps} · turn {turn} · {total} of {limit} tokens · pressure {pressure}%"
    ).format(
        step=audit.step.number,
        steps=len(session.requests),
        turn=audit.step.turn,
        total=count(audit.total),
        limit=count(audit.limit),
        pressure=audit.pressure,
    )


def makeup_table(session: Session, audit: ContextAudit, predicted: int) -> Table[tuple[str, int]]:
    """What one request carried. `predicted` is its size under the current settings."""
    step = audit.step
    rows = [
        (_("tool results"), step.results),
        (_("reasoning"), step.reasoning),
        (_("the rest"), step.rest),
        (_("all, by our estimate"), step.size),
        (_("surface: all but the tool definitions"), audit.surface),
        (_("predicted under the current settings"), predicted),
    ]
    if step.reported is not None:
        rows.append((_("reported by the provider"), step.reported))
    notes = []
    if step.reported and not any(entry.label == "tools" for entry in session.entries):
        notes.append(_("This log lacks the tool definitions, which the reported size includes."))
    if session.context_window and session.context_window != audit.limit:
        note = _(
            "Pressure is against contextLimitTokens. For this model's own window: "
            "--set context-audit.contextLimitTokens={window}"
        )
        notes.append(note.format(window=session.context_window))
    columns: list[Column[tuple[str, int]]] = [
        Column(_("part"), lambda row: row[0], stretch=True),
        Column(_("tokens"), lambda row: row[1], count),
        Column(_("of the estimate"), lambda row: row[1] / max(step.size, 1), percent),
    ]
    return Table(_("What this request carried"), columns, rows, " ".join(notes))


def largest_table(audit: ContextAudit) -> Table[Entry]:
    """A row opens its `result`; a reasoning row opens as a `CutReasoning` of its `text`."""
    columns: list[Column[Entry]] = [
        Column(_("entry"), entry_name, stretch=True),
        Column(_("tokens"), lambda entry: entry.tokens, count),
        Column(_("share"), lambda entry: entry.tokens / max(audit.surface, 1), percent),
        Column(_("turn"), lambda entry: entry.turn, count, optional=True),
        Column(_("sends"), lambda entry: entry.sends, count),
    ]
    return Table(_("Largest entries"), columns, audit.largest)


def reasoning_table(session: Session) -> Table[Entry]:
    blocks = [entry for entry in session.entries if entry.kind is EntryKind.REASONING]
    columns: list[Column[Entry]] = [
        Column(_("first sent"), lambda entry: entry.first + 1, count),
        Column(_("tokens"), lambda entry: entry.tokens, count),
        Column(_("sends"), lambda entry: entry.sends, count),
        Column(_("begins"), _opening, stretch=True),
    ]
    return Table(_("Reasoning, largest first"), columns, sorted(blocks, key=lambda e: -e.tokens))


def compactions_table(audit: ContextAudit) -> Table[Compaction]:
    columns: list[Column[Compaction]] = [
        Column(_("before step"), lambda row: row.request + 1, count),
        Column(
            _("kind"),
            _compaction_name,
            stretch=True,
            tone=lambda row: "warning" if row.kind == "failed" else "",
        ),
        Column(_("removed"), lambda row: row.removed_tokens, count),
        Column(_("put back"), lambda row: row.added_tokens, count),
        Column(_("net"), net_tokens, count, tone=lambda row: "bad" * (net_tokens(row) < 0)),
    ]
    note = _("Up to this step: {count} succeeded and removed {tokens} tokens net.").format(
        count=audit.compaction_count, tokens=count(audit.compacted)
    )
    return Table(_("Latest compactions"), columns, audit.compactions, note)


def advice_table(audit: ContextAudit) -> Table[Advice]:
    columns: list[Column[Advice]] = [
        Column(_("advice"), lambda row: _(_ADVICE[row.code]), stretch=True),
        Column(_("rough saving"), lambda row: row.saving, lambda n: "–" if n is None else count(n)),
    ]
    note = _("The savings are rough: context-audit's fixed shares, not measurements.")
    return Table(_("Advice"), columns, audit.advice, note)


def series_table(
    steps: Sequence[Step], predicted: Sequence[int], shown: Sequence[Step]
) -> Table[Step]:
    """The `shown` ones of `steps`, each with a bar."""
    scale = BAR_WIDTH / max(1, *(step.size for step in steps))

    def bar(step: Step) -> str:
        first, second = step.results * scale, (step.results + step.reasoning) * scale
        drawn = ("█" * round(first)).ljust(round(second), "▒").ljust(round(step.size * scale), "░")
        return f"{drawn} ◂" if step.compactions else drawn

    columns: list[Column[Step]] = [
        Column(_("step"), lambda step: step.number, count),
        Column(_("turn"), lambda step: step.turn, count, optional=True),
        Column(_("results"), lambda step: step.results, count, optional=True),
        Column(_("reasoning"), lambda step: step.reasoning, count, optional=True),
        Column(_("rest"), lambda step: step.rest, count, optional=True),
        Column(_("size"), lambda step: step.size, count),
        Column(_("predicted"), lambda step: predicted[step.number - 1], count),
        Column(_("reported"), lambda step: step.reported, count),
        Column("", bar),
    ]
    note = _("█ tool results  ▒ reasoning  ░ the rest  ◂ after a compaction")
    return Table(_("Context size over the requests"), columns, shown, note)


def telling_steps(steps: Sequence[Step], current: Step, limit: int = 20) -> list[Step]:
    """About `limit` steps, evenly spread, with the current, the peak and those at compactions."""
    last = len(steps) - 1
    compacted = [step for step in steps if step.compactions]
    compacted.sort(key=lambda step: -sum(map(net_tokens, step.compactions)))
    marked = [step.number - 1 for step in compacted[: limit // 4]]
    peak = max(steps, key=lambda step: step.size)
    indexes = {round(part * last / (limit - 1)) for part in range(limit)}
    indexes |= {current.number - 1, peak.number - 1, *marked, *(max(i - 1, 0) for i in marked)}
    return [steps[index] for index in sorted(indexes)]


def sessions_table(sessions: Sequence[Session]) -> Table[Session]:
    """The sessions that have a request, those that sent the most tokens first."""
    sent = {s: sum(e.tokens * e.sends for e in s.entries) for s in sessions if s.requests}
    columns: list[Column[Session]] = [
        Column(_("session"), lambda session: session.id),
        Column(_("title"), lambda session: session.title, stretch=True),
        Column(_("started"), lambda session: moment(session.started), optional=True),
        Column(_("requests"), lambda session: len(session.requests), count),
        Column(_("tokens sent"), sent.get, count),
    ]
    return Table(_("Sessions"), columns, sorted(sent, key=lambda session: -sent[session]))


def audit_json(
    session: Session, audit: ContextAudit, steps: Sequence[Step], predicted: Sequence[int]
) -> dict[str, Any]:
    return {
        "session": session.id,
        "title": session.title,
        "step": audit.step.number,
        "requests": len(steps),
        "turns": audit.step.turn,
        "totalTokens": audit.total,
        "surfaceTokens": audit.surface,
        "contextLimitTokens": audit.limit,
        "contextWindow": session.context_window,
        "pressure": audit.pressure,
        "largest": [
            entry_json(entry) | {"share": entry.tokens / max(audit.surface, 1)}
            for entry in audit.largest
        ],
        "compactions": [
            {
                "step": compaction.request + 1,
                "kind": compaction.kind,
                "removedTokens": compaction.removed_tokens,
                "addedTokens": compaction.added_tokens,
                "netTokens": net_tokens(compaction),
            }
            for compaction in audit.compactions
        ],
        "compactedTokens": audit.compacted,
        "advice": [
            {"code": code, "text": _(_ADVICE[code]), "roughSavingTokens": saving}
            for code, saving in audit.advice
        ],
        "series": [
            {
                "step": step.number,
                "turn": step.turn,
                "time": step.time,
                "results": step.results,
                "reasoning": step.reasoning,
                "rest": step.rest,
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
