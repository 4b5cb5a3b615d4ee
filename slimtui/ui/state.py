"""All that the screens show, as one value that travels down to them."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from slimtui.agents.installing import Configuration
from slimtui.engines import get_engine
from slimtui.engines.base import Engine
from slimtui.engines.options import Option, Value
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.selection import Filter
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Home, Progress, Result, Store
from slimtui.ui.actions import AppAction
from slimtui.ui.keymap import Keymap
from slimtui.ui.preferences import Preferences
lazy from slimtui.ledger.advice import may_slim
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.ledger.forecast import Forecast
lazy from slimtui.ledger.predictor import Predictor
lazy from slimtui.levers import Estimate, Values, all_levers, parse_values


class LazyPredictor:
    """Call it from a job: the first call imports the ledger and indexes the store."""

    def __init__(self, store: Store, earlier: LazyPredictor | None = None) -> None:
        """`earlier`, of the same store before it grew, hands on the work that still holds."""
        self._store = store
        self._latest: Predictor | None = earlier._latest if earlier else None
        self._lock = threading.Lock()

    def __call__(self) -> Predictor:
        with self._lock:
            if self._latest is None or self._latest.store is not self._store:
                self._latest = Predictor(self._store, self._latest)
            return self._latest


@dataclass(frozen=True, eq=False, repr=False)
class AppState:
    workspace: Workspace
    """With the user's changes. Its leading home is the one whose settings are shown."""
    predictor: LazyPredictor
    preferences: Preferences
    keys: Keymap
    pinned: Settings | None = None
    filter: Filter = field(default_factory=Filter)
    scope: Scope = WHOLE_STORE
    """What `filter` lets through."""
    forecast: "Forecast | None" = None
    """Of the whole store. It lags behind `settings` while the next one is worked out."""
    predictions: "Mapping[Result, Prediction]" = field(default_factory=dict)
    predicted_for: Mapping[Home, Settings] | None = None
    """The settings of `predictions`, which lag in the same way."""
    estimate: "Estimate | None" = None
    """Of the leading home's engine and levers together, if a lever has a value."""
    spent: str = ""
    config_problem: str = ""

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def config(self) -> Configuration:
        return self.workspace.config

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @cached_property
    def configured(self) -> Settings:
        """What the agent's config gives for the same engine."""
        return self.workspace.configured

    @cached_property
    def lever_values(self) -> Values:
        """Those that the user has chosen."""
        return parse_values(self.workspace.assignments) if self.workspace.assignments else {}

    @property
    def lever_options(self) -> list[Option]:
        """Those that apply to the leading agent, the ones with the most values to try first."""
        levers = [lever for lever in all_levers() if lever.applies_to(self.workspace.agent)]
        found = (option for lever in levers for option in lever.options)
        return [] if self.store.is_plain_text else sorted(found, key=lambda o: -len(o.trials))

    def value_in_force(self, key: str) -> Value | None:
        """Of a lever's option; None for the agent's default."""
        return self.config.value_in_force(key) if key in self.config.controls else None

    def lever_value(self, key: str) -> Value | None:
        return self.lever_values[key] if key in self.lever_values else self.value_in_force(key)

    @property
    def can_slim(self) -> bool:
        """Whether the engine's saving counts: it can run in the agent, or the user asked."""
        return self.settings != self.configured or may_slim(self.workspace, self.workspace.home)

    @property
    def home_scope(self) -> Scope:
        """`scope`, in the leading home alone."""
        return self.scope._replace(home=self.workspace.home)

    @property
    def engine(self) -> Engine:
        return get_engine(self.settings.engine)

    def forecast_in_scope(self, progress: Progress) -> Forecast:
        """For a job to call."""
        return self.predictor().forecast(self.workspace.settings_by_home, self.scope, progress)

    @property
    def no_match(self) -> str:
        """What to say where the filter leaves nothing to show."""
        message = _("No result matches {filter}. {key} clears the filter.")
        return message.format(filter=self.filter.text, key=self.keys.label(AppAction.BACK))

    @property
    def problems(self) -> list[str]:
        warnings = (each for config in self.workspace.configs.values() for each in config.warnings)
        of_settings = [*filter(None, [self.config_problem]), *warnings]
        return [*of_settings, *self.keys.problems, *self.store.problems]
