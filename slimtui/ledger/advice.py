"""What is worth doing in each home, what all of it saves together, and what is set already."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from slimtui.agents import get_agent
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.workspace import Workspace, own_assignments
from slimtui.levers import Choice, Estimate, Lever, all_levers
from slimtui.levers.base import add_up
from slimtui.stores.model import Home, Progress, no_progress

_LEAST_SHARE = 0.001
"""What is worth doing in a home that is hardly used is not worth a place in the list."""


class HomeAdvice:
    """For the sessions of one home that are in the workspace's scope."""

    def __init__(
        self, predictor: Predictor, workspace: Workspace, home: Home, progress: Progress
    ) -> None:
        self.home, self.agent, self.workspace = home, get_agent(home.agent), workspace.led_by(home)
        scope, config = workspace.scope._replace(home=home, keys=None), self.workspace.config
        self.levers = [lever for lever in all_levers() if lever.applies_to(self.agent)]
        self.simulator = simulator = predictor.simulator(scope)

        # Left to the levers, an engine would be replayed on one core and show no progress.
        trials = (t for lever in self.levers if lever.can_switch_on(config) for t in lever.trials())
        engines = {trial.engine for trial in trials if trial.engine} - {self.workspace.settings}
        predictor.totals(list(engines), scope, progress)

        self.advised = [a for e in self.levers if (a := simulator.advice(e, self.agent, config))]
        self.everything = simulator.estimate(together(each.choice for each in self.advised))
        harmless = (a.choice for a in self.advised if not a.lever.hides(a.estimate))
        self.hiding_nothing = simulator.estimate(together(harmless))

        asked = workspace.choice(home)
        asked = asked if may_slim(workspace, home) else Choice(asked.values)
        self.current = together([*(lever.in_force(config) for lever in self.levers), asked])
        """What is set in the agent, with what the user asked for laid over it."""
        self.current_estimate = simulator.estimate(self.current)
        own = {lever: lever.part_of(self.current) for lever in self.levers}
        self.set_levers = {
            lever: simulator.estimate(c) for lever, c in own.items() if c and c.values
        }

        evidence = {lever: simulator.evidence(lever, self.agent) for lever in all_levers()}
        self.notes = [note for lever, each in evidence.items() for note in lever.notes(each)]
        self.costs = {lever: lever.costs(each) for lever, each in evidence.items()}
        simulator.save()


def together(choices: Iterable[Choice | None]) -> Choice:
    return reduce(or_, filter(None, choices), Choice())


class Advised(NamedTuple):
    """One thing worth doing. Its estimate's share is of all that was spent in its currency."""

    where: HomeAdvice
    lever: Lever[Any]
    choice: Choice
    estimate: Estimate
    over_default: Estimate | None

    @property
    def hides(self) -> bool:
        return self.lever.hides(self.estimate)


class Ranking:
    """For the homes that are billed in one currency."""

    def __init__(self, forecast: Forecast, homes: Sequence[HomeAdvice]) -> None:
        self.forecast, self.homes = forecast, homes
        self.everything = add_up(home.everything for home in homes)
        self.hiding_nothing = add_up(home.hiding_nothing for home in homes)
        whole = self.everything.bill
        found = (
            Advised(home, lever, choice, estimate._replace(bill=whole), over_default)
            for home in homes
            for lever, choice, estimate, over_default in home.advised
            if estimate.saved >= _LEAST_SHARE * whole
        )
        self.advised = sorted(found, key=lambda each: -each.estimate.saved)

    @property
    def current(self) -> Estimate:
        """Of all the current settings together, as against a bill with nothing slimmed."""
        bill, saved, least, harm = add_up(home.current_estimate for home in self.homes)
        recorded = self.forecast.totals.money_recorded
        return Estimate(bill + recorded, saved + recorded, least + recorded, harm)


def may_slim(workspace: Workspace, home: Home) -> bool:
    """An engine that cannot run in an agent is predicted there only for someone who asks."""
    is_asked = own_assignments(workspace.settings_by_home[home], workspace.assignments)
    return bool(get_agent(home.agent).runs_engines or workspace.choices.engine or is_asked)


def usable_forecast(
    predictor: Predictor, workspace: Workspace, progress: Progress = no_progress
) -> Forecast:
    """It promises no saving from an engine that cannot run."""
    by_home, scope = workspace.settings_by_home, workspace.scope
    return predictor.forecast(by_home, scope, progress, _unslimmed(workspace))


def _unslimmed(workspace: Workspace) -> list[Home]:
    return [home for home in workspace.homes if not may_slim(workspace, home)]


def forecast_and_rank(
    predictor: Predictor, workspace: Workspace, progress: Progress, slims_everywhere: bool = False
) -> tuple[Forecast, list[Ranking]]:
    """The levers that need no engine are tried while other cores begin its replay."""

    def try_levers() -> None:
        for home, config in workspace.configs.items():
            simulator = predictor.simulator(workspace.scope._replace(home=home))
            for lever in (each for each in all_levers() if each.options):
                progress(0, 1)
                simulator.advice(lever, get_agent(home.agent), config)

    unslimmed = [] if slims_everywhere else _unslimmed(workspace)
    by_home, scope = workspace.settings_by_home, workspace.scope
    forecast = predictor.forecast(by_home, scope, progress, unslimmed, try_levers)
    return forecast, rank(predictor, workspace, forecast, progress)


def rank(
    predictor: Predictor, workspace: Workspace, forecast: Forecast, progress: Progress = no_progress
) -> list[Ranking]:
    """One for each currency, the main one first."""
    rankings = []
    for part in forecast.by_currency.values():
        used = {session.home for session in part.sessions}
        homes = [
            HomeAdvice(predictor, workspace, h, progress) for h in workspace.homes if h in used
        ]
        rankings.append(Ranking(part, homes))
    return rankings
