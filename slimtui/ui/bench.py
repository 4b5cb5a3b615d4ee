"""The app's state: the store, the settings and their history, the filter, and the latest audit."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from slimtui.agents.dsh.cordis import Config
from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption, Engine
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.ledger.scope import Scope
from slimtui.ledger.selection import Filter
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Progress, Result, Store
from slimtui.ui.jobs import Jobs

if TYPE_CHECKING:
    from slimtui.ledger.auditor import Audit, Auditor
    from slimtui.ledger.figures import Prediction

QUICK_AUDIT = 0.008
"""An audit that took less than this is awaited, so that the totals move in the key's own frame."""


class Bench:
    """Values travel down from here: every change ends in one call of `changed`."""

    def __init__(self, workspace: Workspace, jobs: Jobs, changed: Callable[[], None]) -> None:
        self.workspace = workspace
        self.settings = workspace.settings
        self.configured = workspace.configured
        self.pinned: Settings | None = None
        self.filter = Filter()
        self.audit: Audit | None = None
        """Of the whole store. It lags behind `settings` while the next one is worked out."""
        self.predictions: dict[Result, Prediction] = {}
        self.scope = Scope()
        """What `filter` lets through."""
        self.config_problem = ""
        self._jobs, self._changed = jobs, changed
        self._history: list[Settings] = []
        self._by_engine: dict[str, Settings] = {}
        self._auditor: Auditor | None = None
        self._auditor_lock = threading.Lock()
        self._audit_time = 1.0

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def config(self) -> Config:
        return self.workspace.config

    @property
    def engine(self) -> Engine:
        return get_engine(self.settings.engine)

    def auditor(self) -> "Auditor":
        """For a job to call: the first call imports the ledger, and a grown store is indexed."""
        from slimtui.ledger.auditor import Auditor

        with self._auditor_lock:
            if self._auditor is None or self._auditor.store is not self.store:
                self._auditor = Auditor(self.store, self._auditor)
            return self._auditor

    def set(self, settings: Settings) -> None:
        if settings != self.settings:
            previous = self.settings
            self._adopt(settings)
            self._history.append(previous)

    def undo(self) -> bool:
        if not self._history:
            return False
        self._adopt(self._history.pop())
        return True

    def turn(self, dial: BudgetOption, way: int) -> None:
        self.set(_turned(self.settings, dial, way))

    def switch_engine(self, name: str) -> None:
        from slimtui.ledger.tuning import carry_over

        self._by_engine[self.settings.engine] = self.settings
        settings = self._by_engine.get(name) or self.config.settings(name)
        self.set(carry_over(self.settings, settings))

    def pin(self) -> None:
        self.pinned = None if self.pinned else self.settings
        self._changed()

    def set_filter(self, chosen: Filter) -> None:
        self.filter = chosen
        self._narrow()
        self._changed()

    def start_audit(self) -> None:
        settings = self.settings

        def work(progress: Progress) -> "tuple[Audit, dict[Result, Prediction]]":
            started = time.perf_counter()
            audit = self.auditor().audit(settings, progress=progress)
            self._audit_time = time.perf_counter() - started
            return audit, {prediction.result: prediction for prediction in audit.predictions}

        def done(answer: "tuple[Audit, dict[Result, Prediction]]") -> None:
            self.audit, self.predictions = answer
            self._narrow()
            self._changed()
            self._jobs.start("ahead", look_ahead, lambda _none: None, is_quiet=True)

        def look_ahead(progress: Progress) -> None:
            """Have the totals ready for whichever budget key comes next."""
            from slimtui.ledger.tuning import with_pair

            engine = get_engine(settings.engine)
            near = [_turned(settings, dial, way) for way, dial in product((-1, 1), engine.budgets)]
            for each in (*near, *(with_pair(settings, pair) for pair in engine.presets)):
                self.auditor().totals([each], progress=progress)

        self._jobs.cancel("ahead")
        patience = 2 * QUICK_AUDIT if self._audit_time < QUICK_AUDIT else 0
        self._jobs.start("audit", work, done, patience)

    def follow(self) -> None:
        """Take up what the agent has logged, and what was edited in the config, since last time."""
        from slimtui.agents.opening import refresh

        store, config = self.store, self.config

        def work(progress: Progress) -> tuple[Store, Config | SlimtuiError]:
            fresh = refresh(store, progress)
            try:
                return fresh, config.reload() if config.changed_on_disk() else config
            except SlimtuiError as error:
                return fresh, error

        def done(answer: tuple[Store, Config | SlimtuiError]) -> None:
            fresh, reloaded = answer
            before = self.workspace, self.config_problem
            if fresh is not store:
                self.workspace = replace(self.workspace, store=fresh)
            if isinstance(reloaded, SlimtuiError):
                self.config_problem = str(reloaded)
            elif config is self.config:
                self._take_config(reloaded)
            if self.workspace is not before[0] or self.config_problem != before[1]:
                self._adopt(self.settings)

        if not self._jobs.running("follow"):
            self._jobs.start("follow", work, done)

    def use_config(self, config: Config) -> None:
        self._take_config(config)
        self._adopt(self.settings)

    def _take_config(self, config: Config) -> None:
        """Options that the user has changed here stay; the others follow the file."""
        try:
            configured = config.settings(self.settings.engine)
        except SlimtuiError as error:
            self.config_problem = str(error)
            return
        self.config_problem = ""
        if config is not self.config:
            self.workspace = replace(self.workspace, config=config)
            own = self.settings.changes(self.configured)
            self.settings = self.settings.with_values({**configured.values, **own})
            self._by_engine = {}

    def _adopt(self, settings: Settings) -> None:
        self.configured = self.config.settings(settings.engine)
        self.settings = settings
        self._changed()
        self.start_audit()

    def _narrow(self) -> None:
        scope, passes = self.filter.scope, self.filter.passes
        if self.filter.tests:
            keys = frozenset(p.result.key for p in self.predictions.values() if passes(p))
            scope = scope._replace(keys=keys)
        self.scope = scope


def _turned(settings: Settings, dial: BudgetOption, way: int) -> Settings:
    """With a dial at its next stop; beyond the stops, doubled or halved."""
    value = settings[dial.key]
    if way > 0:
        moved = next((stop for stop in dial.stops if stop > value), min(2 * value, 10**9))
    else:
        lower = (stop for stop in reversed(dial.stops) if stop < value)
        moved = next(lower, max(value // 2, 1)) if value else dial.stops[-1]
    return settings.with_values({dial.key: moved})
