"""The one owner of the app's state. Every change ends in one call of `changed`."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

from slimtui.agents.following import StoreFollower
from slimtui.agents.installing import Configuration
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.ledger.scope import Scope
from slimtui.ledger.selection import Filter
from slimtui.stores.model import Progress, Result, Store
from slimtui.ui.budgets import step_budget
from slimtui.ui.jobs import Jobs
from slimtui.ui.preferences import Preferences, save_changes
from slimtui.ui.state import AppState, LazyPredictor
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.ledger.forecast import Forecast
lazy from slimtui.ledger.tuning import with_pair

FILTER_PATIENCE = 0.02
QUICK_FORECAST = 0.008
"""A quicker forecast is awaited, so that the totals move in the key's own frame."""


class Controller:
    def __init__(self, state: AppState, jobs: Jobs, changed: Callable[[], None]) -> None:
        self.state = state
        self._jobs, self._changed = jobs, changed
        self._history: list[Settings] = []
        self._by_engine: dict[str, Settings] = {}
        self._forecast_seconds = 1.0
        self._filter = state.filter
        self._follower = StoreFollower()

    def change_settings(self, settings: Settings) -> None:
        previous = self.state.settings
        if settings != previous:
            self._adopt(settings)
            self._history.append(previous)

    def undo(self) -> bool:
        if not self._history:
            return False
        self._adopt(self._history.pop())
        return True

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

        def work(progress: Progress) -> Scope:
            forecast = state.predictor().forecast(state.settings, progress=progress)
            return chosen.scope_in(forecast, progress)

        def done(scope: Scope) -> None:
            if (chosen, scope) != (self.state.filter, self.state.scope):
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
        self._take_config(config)
        self._adopt(self.state.settings)

    def start_forecast(self) -> None:
        state = self.state

        def add_up(progress: Progress) -> tuple[Forecast, float]:
            started = time.perf_counter()
            forecast = state.predictor().forecast(state.settings, progress=progress)
            _warm = forecast.totals, forecast.bill
            return forecast, time.perf_counter() - started

        def show_totals(answer: tuple[Forecast, float]) -> None:
            forecast, self._forecast_seconds = answer
            self._publish(replace(self.state, forecast=forecast))
            self._jobs.start(
                "predictions",
                lambda _p: {p.result: p for p in forecast.predictions},
                show_predictions,
            )

        def show_predictions(predictions: dict[Result, Prediction]) -> None:
            self._publish(
                replace(self.state, predictions=predictions, predicted_for=state.settings)
            )
            # For an engine that uses the context, each guess would cost a replay of the store.
            if not state.engine.uses_context:
                self._jobs.start_idle("ahead", partial(_look_ahead, state))

        self._jobs.cancel("ahead")
        self._jobs.cancel("predictions")
        patience = 2 * QUICK_FORECAST if self._forecast_seconds < QUICK_FORECAST else 0
        self._jobs.start("forecast", add_up, show_totals, patience)

    def reload(self) -> None:
        """Take up what the agent has logged, and what was edited in the config, since last time."""
        store, config, follower = self.state.store, self.state.config, self._follower

        def work(progress: Progress) -> tuple[Store, Configuration | SlimtuiError]:
            fresh = follower.refresh(store, progress)
            try:
                return fresh, config.reload() if config.changed_on_disk() else config
            except SlimtuiError as error:
                return fresh, error

        def done(answer: tuple[Store, Configuration | SlimtuiError]) -> None:
            fresh, reloaded = answer
            before = self.state
            if fresh is not store:
                workspace = before.workspace.with_store(fresh)
                predictor = LazyPredictor(fresh, before.predictor)
                self.state = replace(before, workspace=workspace, predictor=predictor)
            if isinstance(reloaded, SlimtuiError):
                self.state = replace(self.state, config_problem=str(reloaded))
            elif config is before.config:
                self._take_config(reloaded)
            now = self.state
            if now.workspace is not before.workspace or now.problems != before.problems:
                self._adopt(now.settings)
            if fresh is not store and self._filter.phrases:
                self.change_filter(self._filter)

        if not self._jobs.is_running("reload"):
            self._jobs.start("reload", work, done)

    def _take_config(self, config: Configuration) -> None:
        """Options that the user has changed here stay; the others follow the file."""
        state = self.state
        try:
            configured = config.settings(state.settings.engine)
        except SlimtuiError as error:
            self.state = replace(state, config_problem=str(error))
            return
        if config is not state.config:
            own = state.settings.changes(state.configured)
            settings = state.settings.with_values({**configured.values, **own})
            state = replace(state, workspace=state.workspace.with_config(config), settings=settings)
            self._by_engine = {}
        self.state = replace(state, config_problem="")

    def _adopt(self, settings: Settings) -> None:
        configured = self.state.config.settings(settings.engine)
        self._publish(replace(self.state, settings=settings, configured=configured))
        self.start_forecast()
        if self._filter.tests:
            self.change_filter(self._filter)

    def _publish(self, state: AppState) -> None:
        self.state = state
        self._changed()


def _look_ahead(state: AppState, progress: Progress) -> None:
    """Have the totals ready for whichever budget key comes next."""
    engine, settings = state.engine, state.settings
    near = [step_budget(settings, budget, way) for way, budget in product((-1, 1), engine.budgets)]
    presets = [with_pair(settings, pair) for pair in engine.presets]
    state.predictor().totals([*near, *presets], progress=progress)
