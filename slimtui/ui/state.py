"""All that the screens show, as one value that travels down to them."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from slimtui.agents.installing import Configuration
from slimtui.engines import get_engine
from slimtui.engines.base import Engine
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.selection import Filter
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Progress, Result, Store
from slimtui.ui.actions import AppAction
from slimtui.ui.keymap import Keymap
from slimtui.ui.preferences import Preferences
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.ledger.forecast import Forecast
lazy from slimtui.ledger.predictor import Predictor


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
    predictor: LazyPredictor
    settings: Settings
    configured: Settings
    """What the agent's config gives for the same engine."""
    preferences: Preferences
    keys: Keymap
    pinned: Settings | None = None
    filter: Filter = field(default_factory=Filter)
    scope: Scope = WHOLE_STORE
    """What `filter` lets through."""
    forecast: "Forecast | None" = None
    """Of the whole store. It lags behind `settings` while the next one is worked out."""
    predictions: "Mapping[Result, Prediction]" = field(default_factory=dict)
    predicted_for: Settings | None = None
    """The settings of `predictions`, which lag in the same way."""
    config_problem: str = ""

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def config(self) -> Configuration:
        return self.workspace.config

    @property
    def engine(self) -> Engine:
        return get_engine(self.settings.engine)

    def forecast_in_scope(self, progress: Progress) -> Forecast:
        """For a job to call."""
        return self.predictor().forecast(self.settings, self.scope, progress)

    @property
    def no_match(self) -> str:
        """What to say where the filter leaves nothing to show."""
        message = _("No result matches {filter}. {key} clears the filter.")
        return message.format(filter=self.filter.text, key=self.keys.label(AppAction.BACK))

    @property
    def problems(self) -> list[str]:
        of_settings = [*filter(None, [self.config_problem]), *self.config.warnings]
        return [*of_settings, *self.keys.problems, *self.store.problems]
