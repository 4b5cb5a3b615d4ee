"""What each of many settings of one engine does to each result of a session."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption
from slimtui.engines.settings import Settings
from slimtui.ledger.findings import SHOWN_LENGTH, Evidence
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.replay.loaded import LoadedResult
from slimtui.ledger.replay.session import ReplayRun, SessionReplay, without_budgets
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
        for tightest, choices in self._choices[budget]:
            if not replay.may_change(index, tightest):
                continue
            self._run.pause()
            for settings, chosen in choices.items():
                if settings is tightest or replay.may_change(index, settings):
                    change = replay.change(index, settings, self._run)
                    if not change.is_nothing:
                        yield chosen, change


@lru_cache(maxsize=64)
def _by_acting_values(
    many: tuple[Settings, ...], budget: BudgetOption | None
) -> list[tuple[Settings, dict[Settings, SettingsSet]]]:
    """`many` with the budget that does not act put to its default, so that fewer differ.

    They are grouped under the tightest of them: what that leaves whole, the others do too.
    """
    engine = get_engine(many[0].engine)
    defaults = {each.key: many[0].options[each.key].default for each in engine.budgets}
    idle = {key: value for key, value in defaults.items() if budget and key != budget.key}
    groups: dict[Settings, dict[Settings, SettingsSet]] = {}
    for index, settings in enumerate(many):
        group = groups.setdefault(without_budgets(settings), {})
        acting = settings.with_values(idle)
        group[acting] = group.get(acting, 0) | 1 << index
    return [(_tightest(list(group), list(defaults)), group) for group in groups.values()]


def _tightest(many: list[Settings], keys: list[str]) -> Settings:
    """0 is no limit."""
    lowest = {key: min((s[key] for s in many if s[key]), default=0) for key in keys}
    tightest = many[0].with_values(lowest)
    return next((settings for settings in many if settings == tightest), tightest)
