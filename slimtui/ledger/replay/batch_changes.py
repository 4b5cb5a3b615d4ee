"""What each of many settings of one engine does to each result of a session."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption
from slimtui.engines.settings import Settings
from slimtui.ledger.findings import SHOWN_LENGTH, Evidence
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.replay.loaded import LoadedResult
from slimtui.ledger.replay.session import ReplayRun, SessionReplay
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.ledger.sums.records import Effect

Changes = Sequence[tuple[SettingsSet, Change]]
"""Of one result. Under the settings that are not named, it passes whole."""


class BatchChanges:
    """Results are named by their index in the session, and slimmed when first asked about."""

    def __init__(self, replay: SessionReplay, many: tuple[Settings, ...], run: ReplayRun) -> None:
        self.replay, self.lifetimes, self.results = replay, replay.lifetimes, replay.session.results
        self.engine = engine = get_engine(many[0].engine)
        self._run, self.all_settings = run, (1 << len(many)) - 1
        # Where results depend on each other, both budgets act on each.
        self._choices = {
            budget: _by_acting_values(many, None if engine.uses_context else budget)
            for budget in (None, *engine.budgets)
        }
        self._found: dict[int, Changes] = {}
        self._latest_lines: dict[int, list[str]] = {}

    def of(self, index: int) -> Changes:
        if (found := self._found.get(index)) is None:
            sets: dict[Change, SettingsSet] = {}
            for chosen, change in self._slim(index):
                sets[change] = sets.get(change, 0) | chosen
            found = self._found[index] = [(chosen, change) for change, chosen in sets.items()]
        return found

    def text(self, index: int) -> LoadedResult:
        return self.replay.loaded.result(self.results[index])

    def finding(self, index: int, chosen: SettingsSet, evidence: Evidence) -> Effect:
        if index not in self._latest_lines:
            self._latest_lines = {index: self.text(index).text.split("\n")}
        shown = self._latest_lines[index][evidence.shown][:SHOWN_LENGTH]
        return Effect(index, chosen, evidence=evidence._replace(text=shown))

    def _slim(self, index: int) -> Iterator[tuple[SettingsSet, Change]]:
        replay, budget = self.replay, self.engine.budget_option_for(self.results[index].origin)
        for settings, chosen in self._choices[budget].items():
            if replay.may_change(index, settings):
                self._run.pause()
                if not (change := replay.change(index, settings, self._run)).is_nothing:
                    yield chosen, change


@lru_cache(maxsize=64)
def _by_acting_values(
    many: tuple[Settings, ...], budget: BudgetOption | None
) -> dict[Settings, SettingsSet]:
    """`many` with the budget that does not act put to its default, so that fewer differ."""
    keys = (each.key for each in get_engine(many[0].engine).budgets if budget not in (None, each))
    idle = {key: many[0].options[key].default for key in keys}
    found: dict[Settings, SettingsSet] = {}
    for index, settings in enumerate(many):
        acting = settings.with_values(idle)
        found[acting] = found.get(acting, 0) | 1 << index
    return found
