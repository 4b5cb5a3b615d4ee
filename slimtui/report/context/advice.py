"""A whole session in plain words: how full it got, what filled it, and what would help."""

import time
from collections.abc import Sequence
from typing import Any

from slimtui.bill.money import Bill
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.context.peak import PeakContent, largest_repeat, peak_contents
from slimtui.ledger.context.timeline import Timeline
from slimtui.levers.context_audit.rules import ADVICE, NEARLY_FULL, pressure
from slimtui.report.bill import unused_tools_note
from slimtui.report.charts import Sentence, share_bar
from slimtui.report.context.tables import STEP_PARTS, entry_name
from slimtui.report.findings import call_name
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent, plain

_CONTENT_NAMES = STEP_PARTS | {
    "results": N_("{tool} results"),
    "reply": N_("the model's replies and calls"),
    "rest": N_("prompts, summaries, reminders"),
}
_NAMED_CONTENTS, _LISTED_CONTENTS = 3, 6
_LARGE_SHARE, _NOTABLE_SHARE = 0.25, 0.05
_LARGE_PREFIX = 25_000
_LONGEST_NAME = 80
_SECONDS_STILL_OPEN = 3600
_IN_HINDSIGHT = {
    "compact": N_("It was nearly full at its peak."),
    "continue": N_("It never came near its limit."),
}


def content_name(content: PeakContent) -> str:
    return _(_CONTENT_NAMES[content.part]).format(tool=plain(content.tool))


def peak_table(timeline: Timeline) -> Table[PeakContent]:
    size = max(timeline.peak.size, 1)
    columns: list[Column[PeakContent]] = [
        Column("", content_name, stretch=True),
        Column(
            _("results"), lambda row: row.results, lambda n: count(n) if n else "", optional=True
        ),
        Column(_("tokens"), lambda row: row.tokens, count),
        Column(_("share"), lambda row: row.tokens / size, percent),
        Column(
            "", lambda row: share_bar(row.tokens / size), optional=True, tone=lambda _r: "accent"
        ),
    ]
    return Table(
        _("What filled it at the peak"), columns, peak_contents(timeline)[:_LISTED_CONTENTS]
    )


def verdict(timeline: Timeline, options: Settings, bill: Bill | None = None) -> list[Sentence]:
    """How full the session got, and what it cost."""
    peak, window = timeline.peak, timeline.window(options)
    kinds = [compaction.kind for compaction in timeline.session.compactions]
    full = pressure(peak.size, window)
    said = [
        _("It peaked at {tokens} tokens, at request {step} of {steps}.").format(
            tokens=count(peak.size), step=peak.number, steps=len(timeline.steps)
        )
    ]
    if summaries := kinds.count("summary"):
        few = {1: _("It was compacted once."), 2: _("It was compacted twice.")}
        said.append(
            few.get(summaries, _("It was compacted {count} times.")).format(count=summaries)
        )
    elif kinds:
        said.append(
            _("The agent had to cut old results.")
            if "prune" in kinds
            else _("A compaction failed.")
        )
    elif full <= 100:
        said.append(
            _("That is {share}% of its {limit}-token window.").format(
                share=full, limit=count(window)
            )
        )
    if bill and bill.in_own_currency[1]:
        said.append(_("In all it cost {money}.").format(money=bill.shown_total))
    is_tight = kinds or full >= NEARLY_FULL
    return [Sentence(" ".join(said), "strong warning" if is_tight else "strong")]


def advice(
    timeline: Timeline, options: Settings, bill: Bill | None = None, predicted: Sequence[int] = ()
) -> list[Sentence]:
    """`predicted` is each step's size under the current settings, once it is known."""
    found = [Sentence(text) for _code, text in _advice(timeline, options, bill)]
    peak = timeline.peak
    if predicted and peak.size and (cut := peak.size - max(predicted)) > 0:
        note = _("The current settings would take {tokens} tokens ({share}) off the peak.")
        found.append(
            Sentence(note.format(tokens=count(cut), share=percent(cut / peak.size)), "good")
        )
    return found


def advice_json(timeline: Timeline, options: Settings, bill: Bill) -> list[dict[str, Any]]:
    """context-audit's codes, with our words where we have more to say, and then our own codes."""
    texts = dict(_advice(timeline, options, bill))
    rows = [
        {
            "code": code,
            "text": texts.pop(code, _words_for(code, timeline)),
            "roughSavingTokens": saving,
        }
        for code, saving in timeline.advice(options)
    ]
    return rows + [
        {"code": c, "text": text, "roughSavingTokens": None} for c, text in texts.items()
    ]


def peak_json(timeline: Timeline) -> list[dict[str, Any]]:
    return [
        {"part": content.part, "tokens": content.tokens}
        | ({"tool": content.tool, "results": content.results} if content.tool else {})
        for content in peak_contents(timeline)
    ]


def _is_open(timeline: Timeline) -> bool:
    """Whether the user may still be working in the session."""
    return time.time() - (timeline.steps[-1].time or 0) < _SECONDS_STILL_OPEN


def _words_for(code: str, timeline: Timeline) -> str:
    return _((ADVICE if _is_open(timeline) else ADVICE | _IN_HINDSIGHT)[code])


def _advice(timeline: Timeline, options: Settings, bill: Bill | None) -> list[tuple[str, str]]:
    peak, groups = timeline.peak, peak_contents(timeline)
    size = max(peak.size, 1)
    codes = {code for code, _saving in timeline.advice(options)}
    named = _("; ").join(
        f"{f.tokens / size:.0%} {content_name(f)}"
        for f in groups[:_NAMED_CONTENTS]
        if f.tokens >= _NOTABLE_SHARE * size
    )
    found = [("filled", _("What filled it: {parts}.").format(parts=named))] if named else []
    if "continue" in codes:
        found.append(("continue", _words_for("continue", timeline)))
    else:
        found += _about_results(timeline, groups)
        was_summarised = any(c.kind == "summary" for c in timeline.session.compactions)
        is_full = pressure(timeline.steps[-1].size, timeline.window(options)) >= NEARLY_FULL
        if was_summarised or "clear" in codes:
            found.append(
                ("clear", _("Start a new session for each task: every request resends all of it."))
            )
        elif is_full and _is_open(timeline):
            found.append(("compact", _(ADVICE["compact"])))
    if peak.fixed >= _LARGE_PREFIX and peak.fixed >= _LARGE_SHARE * size:
        note = _(
            "Every request starts with {tokens} tokens of system prompt, tools and instructions. "
            "Switch off unused tools and MCP servers, and shorten instruction files."
        )
        found.append(("fixed", note.format(tokens=count(peak.fixed))))
    if peak.unexplained >= _LARGE_SHARE * size:
        note = _("What is not in the log may be files, images or reminders that the agent added.")
        found.append(("unexplained", note))
    if bill and (unused := unused_tools_note(bill)):
        found.append(("unusedTools", unused))
    return found


def _about_results(timeline: Timeline, groups: list[PeakContent]) -> list[tuple[str, str]]:
    peak, found = timeline.peak, []
    repeat = largest_repeat(timeline)
    if repeat and repeat.tokens >= _NOTABLE_SHARE * peak.size:
        note = _("It held the result of {call} {count} times, {tokens} tokens in all.")
        name = call_name(repeat.result)[:_LONGEST_NAME]
        found.append(
            ("repeated", note.format(call=name, count=repeat.times, tokens=count(repeat.tokens)))
        )
    carried = timeline.carried(peak.number).items()
    largest = next(
        (
            (e, n)
            for e, n in carried
            if e.label not in ("system", "instructions", "skill_description")
        ),
        None,
    )
    if largest and largest[1] >= _NOTABLE_SHARE * peak.size:
        note = _("The largest single item, at {tokens} tokens: {entry}")
        name = entry_name(largest[0])[:_LONGEST_NAME]
        found.append(("prune", note.format(entry=name, tokens=count(largest[1]))))
    top = next((content for content in groups if content.tool), None)
    if top and top.tokens >= _LARGE_SHARE * peak.size:
        note = _("Have a subagent do bulky {tool} calls: only its answer enters this context.")
        found.append(("subagent", note.format(tool=plain(top.tool))))
    return found
