"""The figures on the Tune tab's curves."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from slimtui.engines.options import Option, Value
from slimtui.i18n import _
from slimtui.ledger.advice import HomeAdvice
from slimtui.ledger.keep_line import saved_share
from slimtui.ledger.tuning import Sweep
from slimtui.levers import Estimate, Lever
from slimtui.levers.simulator import Advice
from slimtui.report.ledger.advice import share_range
from slimtui.report.ledger.curves import curves
from slimtui.report.tune import Marks
from slimtui.report.words import count, percent, plain
from slimtui.stores.model import Progress
from slimtui.ui.budgets import budget_text, lever_stops, lever_text, short_text
from slimtui.ui.messages import ChangeLever, ChangeSettings
from slimtui.ui.state import AppState
from slimtui.ui.tabs.curves import Bar, Curve


class LeverTrials(NamedTuple):
    """What each value of one option would do, with the other levers as the logs have them."""

    lever: Lever[Any]
    estimates: Mapping[Value | None, Estimate]
    advice: Advice | None


def curve_options(state: AppState) -> list[Option]:
    return [option for option in state.lever_options if option.trials]


def try_levers(state: AppState, progress: Progress) -> dict[str, LeverTrials]:
    workspace = replace(state.workspace, scope=state.scope)
    home = HomeAdvice(state.predictor(), workspace, workspace.home, progress)
    return {
        option.key: LeverTrials(
            lever,
            {None: by_default or Estimate()} | {c.values.get(option.key): e for c, e in points},
            next((advice for advice in home.advised if advice.lever is lever), None),
        )
        for lever, points, _marked, by_default in curves(home)
        for option in lever.options
    }


def lever_curve(state: AppState, option: Option, trials: LeverTrials | None) -> Curve:
    key, current = option.key, state.lever_value(option.key)
    name = f"{key} {plain(lever_text(current))}"
    if trials is None or current not in trials.estimates:
        return Curve(name)
    lever, estimates, advice = trials
    in_force, harm = state.value_in_force(key), next(iter(lever.harms), "")

    def bar(value: Value | None) -> Bar:
        estimate = estimates[value]
        is_advised = bool(advice and value is not None and advice.choice.values.get(key) == value)
        return Bar(
            plain(short_text(value)),
            estimate.share,
            estimate.least_share,
            estimate.harm.get(harm, 0),
            None,
            (is_advised, value == in_force, value == current),
            partial(ChangeLever, key, value),
        )

    now = estimates[current]
    # The logs may be older than the agent's default, which then saves something by itself.
    is_by_default = current is None and now.saved
    words = _("today's default saves {share}") if is_by_default else _("{share} of the bill")
    caption = [
        (f" {words.format(share=share_range(now))}", "good" if now.saved >= 0 else "bad"),
        *(
            (f"  {_(title)} {count(now.harm.get(k, 0))}", "muted")
            for k, title in lever.harms.items()
        ),
    ]
    stops = [
        value for value in lever_stops(option, current) if value is not None or in_force is None
    ]
    return Curve(name, [*map(bar, stops)], caption, _(lever.harms[harm]) if harm else "")


def budget_curve(state: AppState, index: int, swept: Sweep | None, marks: Marks | None) -> Curve:
    budget = state.engine.budgets[index]
    name = f"{_(budget.label)} {budget_text(state.settings[budget.key])}"
    if not (swept and marks):
        return Curve(name)
    bars = [
        Bar(
            short_text(value) if value else "∞",
            saved_share(point.totals),
            saved_share(point.totals),
            point.totals.otherFindings,
            point.totals.blindEdits,
            [pair[index] == value for pair in marks],
            partial(ChangeSettings, state.settings.with_values({budget.key: value})),
        )
        for point in swept.curve(index, marks.current)
        for value in [point.pair[index]]
    ]
    now = swept.points[marks.current].totals
    words = _("{share} of these tokens") if now.bill_share is None else _("{share} of the bill")
    caption = [
        (f" {words.format(share=percent(saved_share(now)))}", "good"),
        (f"  {_('blind edits')} {now.blindEdits}", "bad" if now.blindEdits else "muted"),
        (f"  {_('other findings')} {now.otherFindings}", "muted"),
    ]
    return Curve(name, bars, caption, _("other findings"))
