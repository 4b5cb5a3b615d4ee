"""The one owner of the app's state. Every change ends in one call of `changed`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product

from slimtui.agents.following import StoreFollower
from slimtui.agents.installing import Configuration
from slimtui.engines.options import Value, spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.ledger.scope import Scope
from slimtui.ledger.selection import Filter
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Home, Progress, Result, Store
from slimtui.ui.budgets import step_budget
from slimtui.ui.jobs import Jobs
from slimtui.ui.preferences import Preferences, save_changes
from slimtui.ui.state import AppState, LazyPredictor
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.ledger.forecast import Forecast
lazy from slimtui.ledger.tuning import with_pair
lazy from slimtui.levers import Choice, Estimate

FILTER_PATIENCE = 0.02
QUICK_FORECAST = 0.008
"""A quicker forecast is awaited, so that the totals move in the key's own frame."""

type _Reloaded = Mapping[Home, Configuration | SlimtuiError]
"""Each home's configuration as it is now, or why it cannot be used."""


class Controller:
    def __init__(self, state: AppState, jobs: Jobs, changed: Callable[[], None]) -> None:
        self.state = state
        self.chosen_home = state.workspace.home
        """The one last chosen or changed. It leads wherever no result or session is in view."""
        self._jobs, self._changed = jobs, changed
        self._history: list[Workspace] = []
        self._by_engine: dict[str, Settings] = {}
        self._forecast_seconds = 1.0
        self._filter = state.filter
        self._follower = StoreFollower()

    def change_settings(self, settings: Settings) -> None:
        self._change(self.state.workspace.with_settings(settings))

    def change_lever(self, key: str, value: Value | None) -> None:
        """None leaves the option as the agent has it."""
        typed = {k: text for k, text in self.state.workspace.assignments.items() if k != key}
        typed |= {} if value is None else {key: spell(value)}
        self._change(replace(self.state.workspace, assignments=typed))

    def reset(self) -> None:
        state = self.state
        typed = {
            k: v for k, v in state.workspace.assignments.items() if k not in state.lever_values
        }
        self._change(replace(state.workspace.with_settings(state.configured), assignments=typed))

    def undo(self) -> bool:
        if not self._history:
            return False
        earlier, now = self._history.pop(), self.state.workspace
        self.chosen_home = earlier.home
        led = now.led_by(earlier.home).with_settings(earlier.settings)
        self._adopt(replace(led, assignments=earlier.assignments))
        return True

    def choose_home(self, home: Home) -> None:
        self.chosen_home = home
        self.lead(home)

    def lead(self, home: Home) -> None:
        """Show and change the settings of this home from now on."""
        if home != self.state.workspace.home:
            workspace, self._by_engine = self.state.workspace.led_by(home), {}
            self._publish(replace(self.state, workspace=workspace, estimate=None))
            self._start_estimate()

    def switch_engine(self, name: str) -> None:
        current = self.state.settings
        self._by_engine[current.engine] = current
        settings = self._by_engine.get(name) or self.state.config.settings(name)
        self.change_settings(settings.with_intent_and_type(current.intent, current.content_type))

    def toggle_pin(self) -> None:
        pinned = None if self.state.pinned else self.state.settings
        self._publish(replace(self.state, pinned=pinned))

    def change_filter(self, chosen: Filter) -> None:
        """The state gets it together with what it lets through, which may take a search."""
        self._filter, state = chosen, self.state
        chosen = chosen.within(state.workspace.scope)

        def work(progress: Progress) -> Scope:
            return chosen.scope_in(_forecast(state, progress), progress)

        def done(scope: Scope) -> None:
            if (chosen.text, scope) != (self.state.filter.text, self.state.scope):
                self._publish(replace(self.state, filter=chosen, scope=scope))

        if chosen.tests or chosen.phrases:
            self._jobs.start("filter", work, done, FILTER_PATIENCE)
        else:
            self._jobs.cancel("filter")
            done(chosen.scope)

    def change_preferences(self, preferences: Preferences) -> None:
        save_changes(self.state.preferences, preferences)
        self._publish(replace(self.state, preferences=preferences))

    def use_config(self, config: Configuration) -> None:
        """For the leading home. A plan may have changed any other too."""
        self._take_configs(_reloaded(self.state.workspace.with_config(config)))
        self._adopt(self.state.workspace, is_new=True)

    def start_forecast(self) -> None:
        state = self.state

        def add_up(progress: Progress) -> tuple[Forecast, float]:
            started = time.perf_counter()
            forecast = _forecast(state, progress)
            _warm = forecast.totals, forecast.bill
            return forecast, time.perf_counter() - started

        def show_totals(answer: tuple[Forecast, float]) -> None:
            forecast, self._forecast_seconds = answer
            spent = forecast.bill.shown_total if forecast.bill.total else ""
            self._publish(replace(self.state, forecast=forecast, spent=spent))
            self._start_estimate()
            self._jobs.start(
                "predictions",
                lambda _p: {p.result: p for p in forecast.predictions},
                show_predictions,
            )

        def show_predictions(predictions: dict[Result, Prediction]) -> None:
            self._publish(
                replace(
                    self.state,
                    predictions=predictions,
                    predicted_for=state.workspace.settings_by_home,
                )
            )
            # For an engine that uses the context, each guess would cost a replay of the store.
            # A lone file has no cache to keep the guesses in.
            if not (state.engine.uses_context or state.store.is_plain_text):
                self._jobs.start_idle("ahead", partial(_look_ahead, state))

        self._jobs.cancel("ahead")
        self._jobs.cancel("predictions")
        patience = 2 * QUICK_FORECAST if self._forecast_seconds < QUICK_FORECAST else 0
        self._jobs.start("forecast", add_up, show_totals, patience)

    def reload(self) -> None:
        """Take up what the agent has logged, and what was edited in the config, since last time."""
        store, workspace = self.state.store, self.state.workspace

        def work(progress: Progress) -> tuple[Store, _Reloaded]:
            return self._follower.refresh(store, progress), _reloaded(workspace)

        def done(answer: tuple[Store, _Reloaded]) -> None:
            fresh, configs = answer
            before = self.state
            if fresh is not store:
                predictor = LazyPredictor(fresh, before.predictor)
                grown = before.workspace.with_store(fresh)
                self.state = replace(before, workspace=grown, predictor=predictor)
            if workspace.configs == before.workspace.configs:
                self._take_configs(configs)
            now = self.state
            if now.workspace is not before.workspace or now.problems != before.problems:
                self._adopt(now.workspace, is_new=True)
            if fresh is not store and self._filter.phrases:
                self.change_filter(self._filter)

        if not self._jobs.is_running("reload"):
            self._jobs.start("reload", work, done)

    def _take_configs(self, configs: _Reloaded) -> None:
        """Options that the user has changed here stay; the others follow the files."""
        workspace, problem = self.state.workspace, ""
        for home, config in configs.items():
            if isinstance(config, SlimtuiError):
                problem = str(config)
            elif config is not workspace.configs[home]:
                led, self._by_engine = workspace.led_by(home), {}
                configured = config.settings(led.settings.engine)
                own = led.settings.changes(led.configured)
                settings = led.settings.with_values({**configured.values, **own})
                workspace = led.with_config(config).with_settings(settings).led_by(workspace.home)
        self.state = replace(self.state, workspace=workspace, config_problem=problem)

    def _change(self, workspace: Workspace) -> None:
        if workspace != (previous := self.state.workspace):
            self._adopt(workspace)
            self._history.append(previous)
            self.chosen_home = workspace.home

    def _adopt(self, workspace: Workspace, is_new: bool = False) -> None:
        """`is_new` says that the store or a config has changed."""
        is_new |= workspace.settings_by_home != self.state.workspace.settings_by_home
        state = replace(self.state, workspace=workspace)
        _checked = state.configured
        self._publish(state)
        if not is_new:
            self._start_estimate()
            return
        self.start_forecast()
        if self._filter.tests:
            self.change_filter(self._filter)

    def _start_estimate(self) -> None:
        state, home = self.state, self.state.workspace.home

        def work(progress: Progress) -> Estimate:
            simulator = state.predictor().simulator(state.workspace.scope._replace(home=home))
            choice = state.workspace.choice(home)
            estimate = simulator.estimate(choice if state.can_slim else Choice(choice.values))
            simulator.save()
            return estimate

        def done(estimate: Estimate | None) -> None:
            if estimate != self.state.estimate:
                self._publish(replace(self.state, estimate=estimate))

        if state.lever_values:
            self._jobs.start("estimate", work, done)
        else:
            self._jobs.cancel("estimate")
            done(None)

    def _publish(self, state: AppState) -> None:
        self.state = state
        self._changed()


def _reloaded(workspace: Workspace) -> _Reloaded:
    found: dict[Home, Configuration | SlimtuiError] = {}
    for home, config in workspace.configs.items():
        try:
            fresh = config.reload() if config.changed_on_disk() else config
            fresh.settings(workspace.settings_by_home[home].engine)
        except SlimtuiError as error:
            found[home] = error
        else:
            found[home] = fresh
    return found


def _forecast(state: AppState, progress: Progress) -> Forecast:
    workspace = state.workspace
    return state.predictor().forecast(workspace.settings_by_home, workspace.scope, progress)


def _look_ahead(state: AppState, progress: Progress) -> None:
    """Have the totals ready for whichever budget key comes next."""
    engine, settings = state.engine, state.settings
    near = [step_budget(settings, budget, way) for way, budget in product((-1, 1), engine.budgets)]
    presets = [with_pair(settings, pair) for pair in engine.presets]
    state.predictor().totals(
        [*near, *presets], state.workspace.scope._replace(home=state.workspace.home), progress
    )
