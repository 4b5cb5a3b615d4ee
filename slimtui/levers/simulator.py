"""What any choice of levers would have done to a store, with each session's figures cached."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from slimtui.agents import get_agent
from slimtui.agents.base import Agent
from slimtui.agents.installing import Configuration
from slimtui.bill.billing import Billing
from slimtui.bill.prices import show_money
from slimtui.levers import all_levers
from slimtui.levers.base import Choice, Estimate, Evidence, Inputs, Lever, Present, Texts, add_up
from slimtui.levers.replay import Period, Replay, as_sent
from slimtui.stores.cache import hashed
from slimtui.stores.files import code_stamp
from slimtui.stores.model import Session

MORE_REQUESTS = 0.25
"""What an agent that works from a summary may need, at the low end of a saving's range."""
_CODE = ("agents", "engines", "levers")
_KEPT_FIGURES = 400
"""For each session."""


class Point(NamedTuple):
    choice: Choice
    estimate: Estimate


class Advice(NamedTuple):
    lever: Lever[Any]
    choice: Choice
    estimate: Estimate
    """Of this lever alone, against the logs…"""
    over_default: Estimate | None
    """…and against today's agent with nothing set, where that differs."""


class _Figures:
    """One session's, in one entry of its cache. Threads may share it."""

    def __init__(self, session: Session, name: str) -> None:
        self._cache, self._name = session.cache, name
        self._values: dict[str, Any] = session.cache.load(name) or {}
        self._is_saved = True

    def get(self, key: str, work_out: Callable[..., Any], *arguments: Any) -> Any:
        if key not in self._values:
            self._values[key] = work_out(*arguments)
            self._is_saved = False
        return self._values[key]

    def save(self) -> None:
        if not self._is_saved:
            self._is_saved = True
            self._cache.save(self._name, dict(list(self._values.items())[-_KEPT_FIGURES:]))


class Simulator:
    """Made from all of a store's sessions, so that no calibration depends on what is shown.

    Without `texts` it reads only usage, and leaves out engines and any harm that takes texts.
    Money is in the currency of a session's home, so narrow it to sessions of one currency.
    """

    def __init__(
        self, sessions: Sequence[Session], billing: Billing, texts: Texts | None = None
    ) -> None:
        self.sessions = self._all_sessions = sessions
        self._billing, self._texts = billing, texts
        self._period = Period()
        self._figures: dict[Session, _Figures] = {}
        self._logged: dict[tuple[Session, Period], Replay] = {}
        self._calibrations: dict[tuple[str, str], Any] = {}

    def within(
        self,
        sessions: Sequence[Session],
        since: float | None = None,
        until: float | None = None,
        texts: Texts | None = None,
    ) -> Simulator:
        """For some of its sessions and a time. It shares all work with this one."""
        part = copy(self)
        part.sessions, part._period = sessions, Period(since, until)
        part._texts = texts or self._texts
        return part

    def estimate(self, choice: Choice) -> Estimate:
        """All that the choice sets, together."""
        keys: dict[str, str] = {}
        parts = []
        for session in self.sessions:
            if (name := session.home.agent) not in keys:
                keys[name] = self._key(choice, get_agent(name))
            key = keys[name] + _time_key(session, self._period)
            if choice.engine and self._texts:
                key += self._texts.key(session, choice.engine)
            parts.append(self._figures_of(session).get(key, self._work_out, session, choice))
        return add_up(map(Estimate._make, parts))

    def curve(self, lever: Lever[Any], others: Choice | None = None) -> list[Point]:
        """Each of a lever's trials: alone, or together with `others`."""
        base = others or Choice()
        return [Point(trial, self.estimate(base | trial)) for trial in lever.trials()]

    def by_default(self, lever: Lever[Any]) -> Estimate | None:
        """What today's agents would save with nothing set; None if they do as the logs show."""
        groups: dict[str, tuple[Choice, list[Session]]] = {}
        for session in self.sessions:
            values = lever.agent_default(get_agent(session.home.agent), session)
            groups.setdefault(repr(values), (Choice(values), []))[1].append(session)
        found = add_up(self._of(sessions).estimate(choice) for choice, sessions in groups.values())
        return found if found.saved else None

    def advice(self, lever: Lever[Any], agent: Agent, config: Configuration) -> Advice | None:
        """For the sessions of one home: only what can be switched on there, and is not yet."""
        if not (lever.applies_to(agent) and lever.can_switch_on(config)):
            return None
        in_force, default = lever.in_force(config), self.by_default(lever)
        present = self.estimate(in_force) if in_force else default or Estimate()
        choice = lever.advise(self.evidence(lever, agent), Present(in_force, present.share))
        if choice is None:
            return None
        estimate = self.estimate(choice)
        return Advice(lever, choice, estimate, default and estimate.over(default))

    def evidence(self, lever: Lever[Any], agent: Agent) -> Evidence[Any]:
        """For the lever's `notes` and `costs`, from this agent's sessions."""
        sessions = _sessions_of(agent, self.sessions)
        currency = self._billing.currency_of(sessions[0]) if sessions else ""
        return Evidence(
            agent,
            self._surveys(lever, sessions, self._period),
            self._calibration(lever, agent),
            self._of(sessions).estimate,
            partial(show_money, currency=currency),
        )

    def replay(self, session: Session, choice: Choice) -> Replay:
        """One session as it would have gone: `sent` has each request's size."""
        replay, agent = self._as_logged(session, self._period), get_agent(session.home.agent)
        for lever in self._acting(choice, agent):
            calibration = self._calibration(lever, agent)
            replay = lever.predict(replay, Inputs(choice, calibration, self._billing, self._texts))
        return replay

    def save(self) -> None:
        """Put what has been worked out in the sessions' caches. Call it once the work is done."""
        for figures in list(self._figures.values()):
            figures.save()

    def _of(self, sessions: Sequence[Session]) -> Simulator:
        return self.within(sessions, *self._period)

    def _key(self, choice: Choice, agent: Agent) -> str:
        used = [
            (lever.name, lever.changes(choice), self._calibration(lever, agent))
            for lever in self._acting(choice, agent)
        ]
        return hashed(ascii((used, self._texts is None)))

    def _work_out(self, session: Session, choice: Choice) -> tuple[Any, ...]:
        logged, replay = self._as_logged(session, self._period), self.replay(session, choice)
        saved = logged.cost - replay.cost
        least = (
            saved - MORE_REQUESTS * (replay.cost - logged.extra_cost)
            if replay.compactions
            else saved
        )
        return tuple(Estimate(logged.cost, saved, least, dict(replay.harm)))

    def _acting(self, choice: Choice, agent: Agent) -> list[Lever[Any]]:
        return [each for each in all_levers() if each.part_of(choice) and each.applies_to(agent)]

    def _calibration(self, lever: Lever[Any], agent: Agent) -> Any:
        key = lever.name, agent.name
        if key not in self._calibrations:
            surveys = self._surveys(lever, _sessions_of(agent, self._all_sessions), Period())
            self._calibrations[key] = lever.calibrate(agent, surveys)
        return self._calibrations[key]

    def _surveys(self, lever: Lever[Any], sessions: list[Session], period: Period) -> list[Any]:
        def survey(session: Session) -> Any:
            return lever.survey(self._as_logged(session, period))

        found = (
            self._figures_of(session).get(lever.name + _time_key(session, period), survey, session)
            for session in sessions
        )
        return [each for each in found if each is not None]

    def _as_logged(self, session: Session, period: Period) -> Replay:
        if (session, period) not in self._logged:
            sent = as_sent(session, session.requests, self._billing, period)
            side = as_sent(session, session.side_requests, self._billing, period)
            self._logged[session, period] = Replay(session, list(sent), sum(s.cost for s in side))
        return self._logged[session, period]

    def _figures_of(self, session: Session) -> _Figures:
        if session not in self._figures:
            name = f"levers {code_stamp(*_CODE)} {self._billing.key(session)}"
            self._figures[session] = _Figures(session, name)
        return self._figures[session]


def _sessions_of(agent: Agent, sessions: Iterable[Session]) -> list[Session]:
    return [session for session in sessions if session.home.agent == agent.name]


def _time_key(session: Session, period: Period) -> str:
    """Empty for a period that holds the whole session, so that `--since 7d` finds it cached."""
    return "" if period.has(session.started) and period.has(session.ended) else repr(period)
