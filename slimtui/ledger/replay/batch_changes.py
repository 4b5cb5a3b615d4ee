"""What each of many settings of one engine does to each result of a session."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption
from slimtui.engines.settings import Settings
from slimtui.ledger.findings import SHOWN_LENGTH, Evidence
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.replay.loaded import LoadedResult
from slimtui.ledger.replay.session import Job, SessionReplay, without_budgets
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.ledger.sums.records import Effect, Row

Changes = Sequence[tuple[SettingsSet, Change]]
"""Of one result. Under the settings that are not named, it passes whole."""


class BatchChanges:
    """Results are named by their place in the session, and slimmed when first asked about."""

    def __init__(self, replay: SessionReplay, many: tuple[Settings, ...], job: Job) -> None:
        self.replay, self.lifetimes, self.results = replay, replay.lifetimes, replay.session.results
        self.engine = engine = get_engine(many[0].engine)
        self._job = job
        # Where results depend on each other, or compete for a quota, both budgets act on each.
        are_linked = engine.uses_context or any(map(replay.may_fill_quota, many))
        self._choices = {
            budget: _by_acting_values(many, None if are_linked else budget)
            for budget in (None, *engine.budgets)
        }
        self._found: dict[int, Changes] = {}
        self._latest_lines: dict[int, list[str]] = {}

    def of(self, place: int) -> Changes:
        if (found := self._found.get(place)) is None:
            sets: dict[Change, SettingsSet] = {}
            for chosen, change in self._slim(place):
                sets[change] = sets.get(change, 0) | chosen
            found = self._found[place] = [(chosen, change) for change, chosen in sets.items()]
        return found

    def text(self, place: int) -> LoadedResult:
        return self.replay.loaded.result(self.results[place])

    def finding(self, request: int, place: int, chosen: SettingsSet, evidence: Evidence) -> Row:
        if place not in self._latest_lines:
            self._latest_lines = {place: self.text(place).text.split("\n")}
        shown = self._latest_lines[place][evidence.shown][:SHOWN_LENGTH]
        return request, place, chosen, Effect.FINDING, (*evidence, shown)

    def _slim(self, place: int) -> Iterator[tuple[SettingsSet, Change]]:
        replay, budget = self.replay, self.engine.budget_option_for(self.results[place].origin)
        for tightest, choices in self._choices[budget]:
            if not replay.may_change(place, tightest):
                continue
            self._job.pause()
            for settings, chosen in choices.items():
                if settings is tightest or replay.may_change(place, settings):
                    change = replay.change(place, settings, self._job)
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
    for place, settings in enumerate(many):
        group = groups.setdefault(without_budgets(settings), {})
        acting = settings.with_values(idle)
        group[acting] = group.get(acting, 0) | 1 << place
    return [(_tightest(list(group), list(defaults)), group) for group in groups.values()]


def _tightest(many: list[Settings], keys: list[str]) -> Settings:
    """0 is no limit."""
    lowest = {key: min((s[key] for s in many if s[key]), default=0) for key in keys}
    tightest = many[0].with_values(lowest)
    return next((settings for settings in many if settings == tightest), tightest)
