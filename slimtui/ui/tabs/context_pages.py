"""The pages of the Context tab. Each is worked out on a thread, from its arguments alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from slimtui.i18n import _
from slimtui.ledger.context.timeline import Timeline
from slimtui.levers import all_what_ifs
from slimtui.levers.context_audit import AUDIT
from slimtui.levers.rewriting import try_out
from slimtui.report import whatif
from slimtui.report.bill import tools_table
from slimtui.report.charts import Sentence
from slimtui.report.context import advice
from slimtui.report.context import tables as context
from slimtui.report.context.sessions import SessionRow, overview, sessions_table
from slimtui.report.table import Section, Table
from slimtui.stores.model import Progress
from slimtui.ui.actions import AppAction
from slimtui.ui.state import AppState
from slimtui.ui.widgets.table_view import Aside, ViewSection


def sessions(state: AppState, rows: Sequence[SessionRow], progress: Progress) -> list[Section]:
    answer = " ".join(sentence.text for sentence in overview(rows))
    offer = _("{key} shows what a compaction dropped.")
    offer = offer.format(key=state.keys.label(AppAction.COMPACTION))
    said = [
        Sentence(answer, "strong"),
        *[Sentence(offer, "accent")] * any(r.compactions for r in rows),
    ]
    return [said, replace(sessions_table(rows), title="")]


def session(
    state: AppState, timeline: Timeline, predicted: Sequence[int], progress: Progress
) -> list[ViewSection]:
    options = state.workspace.plugin_settings(AUDIT)
    bill = state.predictor().billing.bill([timeline.session])
    peak = timeline.contents(timeline.peak.number, options)
    return [
        advice.verdict(timeline, options, bill) + advice.advice(timeline, options, bill, predicted),
        Aside([context.largest_table(peak)]),
        *_filled(advice.peak_table(timeline), context.compaction_table(timeline, peak)),
        *_filled(tools_table(bill)),
        [Sentence(gap, "warning") for gap in timeline.session.gaps],
    ]


def request(
    state: AppState, timeline: Timeline, predicted: Sequence[int], step: int, progress: Progress
) -> list[ViewSection]:
    contents = timeline.contents(step, state.workspace.plugin_settings(AUDIT))
    size = predicted[step - 1] if predicted else contents.total
    makeup = context.makeup_table(timeline.session, contents, size)
    return [Aside([makeup]), *_filled(context.largest_table(contents))]


def what_if(
    state: AppState, timeline: Timeline, chosen: str, provider_cached: bool, progress: Progress
) -> list[Section]:
    billing = state.predictor().billing
    found = all_what_ifs(state.settings, state.workspace.plugin_settings)
    try_out(found, [timeline.session], billing, provider_cached, progress)
    shown = [each for each in found if (each.name == chosen if chosen else each.is_chosen)][-1]
    details = _filled(whatif.rewrites_table(shown, billing.prices), whatif.cuts_table(shown))
    return [
        whatif.what_ifs_table(found, billing.prices, provider_cached),
        *(details or [shown.why_idle]),
    ]


def reasoning(timeline: Timeline, progress: Progress) -> list[Section]:
    table = context.reasoning_table(timeline.session)
    if table.rows:
        return [table]
    if any(step.reasoning for step in timeline.steps):
        return [
            _("The log has only the size of this session's reasoning, so none can be shown or cut.")
        ]
    return [_("This session logged no reasoning.")]


def _filled(*tables: Table[Any]) -> list[Section]:
    return [table for table in tables if table.rows]
