"""What any choice of levers would have done to a store, with each session's figures cached."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from slimtui.agents import get_agent
from slimtui.agents.base import Agent
from slimtui.agents.installing import Configuration
from slimtui.bill.billing import Billing
from slimtui.bill.prices import show_money
from slimtui.levers import all_levers
from slimtui.levers.base import Choice, Estimate, Evidence, Inputs, Lever, Texts, add_up
from slimtui.levers.replay import ALWAYS, Period, Replay, logged_replay
from slimtui.stores.cache import hashed
from slimtui.stores.files import code_stamp
from slimtui.stores.model import Session

_CODE = ("agents", "engines", "levers")
_KEPT_FIGURES = 400
"""For each session."""


class Advice(NamedTuple):
    lever: Lever[Any]
    choice: Choice
    estimate: Estimate
    """Of this lever alone, against the logs…"""
    over_default: Estimate | None
    """…and against the agent as it is set now, or else its default, where that differs."""


class _Figures:
    """One session's, in one entry of its cache. Threads may share it."""

    def __init__(self, session: Session, billing: Billing) -> None:
        self.session, self._billing = session, billing
        self._name = f"levers {code_stamp(*_CODE)} {billing.key(session)}"
        self._values: dict[str, Any] = session.cache.load(self._name) or {}
        self._logged: dict[Period, Replay] = {}
        self._is_saved = True

    def get(self, key: str, period: Period, work_out: Callable[[Replay], Any]) -> Any:
        if period is not ALWAYS:
            key += repr(period)
        if key not in self._values:
            self._values[key] = work_out(self.as_logged(period))
            self._is_saved = False
        return self._values[key]

    def as_logged(self, period: Period) -> Replay:
        if period not in self._logged:
            self._logged[period] = logged_replay(self.session, self._billing, period)
        return self._logged[period]

    def save(self) -> None:
        if not self._is_saved:
            self._is_saved = True
            self.session.cache.save(self._name, dict(list(self._values.items())[-_KEPT_FIGURES:]))


class Simulator:
    """Made from all of a store's sessions, so that no calibration depends on what is shown.

    Without `texts` it reads only usage, and leaves out engines and any harm that takes texts.
    Money is in the currency of a session's home, so narrow it to sessions of one currency.
    """

    def __init__(
        self, sessions: Sequence[Session], billing: Billing, texts: Texts | None = None
    ) -> None:
        self._billing, self._texts = billing, texts
        self._figures = {session: _Figures(session, billing) for session in sessions}
        self._periods = dict.fromkeys(sessions, ALWAYS)
        """The sessions that count, each with the time that counts of it."""
        self._calibrations: dict[tuple[str, str], Any] = {}

    def within(
        self,
        sessions: Sequence[Session],
        since: float | None = None,
        until: float | None = None,
        texts: Texts | None = None,
    ) -> Simulator:
        """For some of its sessions and a time. It shares all work with this one."""
        period = Period(since, until)
        part = self._of({s: own for s in sessions if (own := period.part_of(s))})
        part._texts = texts or self._texts
        return part

    def estimate(self, choice: Choice) -> Estimate:
        """All that the choice sets, together."""
        agents = {session.home.agent for session in self._periods}
        keys = {name: self._key(choice, get_agent(name)) for name in agents}
        work_out, parts = partial(self._work_out, choice), []
        for session, period in self._periods.items():
            key = keys[session.home.agent]
            if choice.engine and self._texts:
                key += self._texts.key(session, choice.engine)
            parts.append(self._figures[session].get(key, period, work_out))
        return add_up(parts)

    def by_default(self, lever: Lever[Any]) -> Estimate | None:
        """What today's agents would save with nothing set; None if they do as the logs show."""
        groups: dict[str, tuple[Choice, dict[Session, Period]]] = {}
        for session, period in self._periods.items():
            values = lever.agent_default(get_agent(session.home.agent), session)
            groups.setdefault(repr(values), (Choice(values), {}))[1][session] = period
        found = add_up(self._of(part).estimate(choice) for choice, part in groups.values())
        return found if found.saved else None

    def advice(self, lever: Lever[Any], agent: Agent, config: Configuration) -> Advice | None:
        """For the sessions of one home: only what can be switched on there, and is not yet."""
        if not (lever.applies_to(agent) and lever.can_switch_on(config)):
            return None
        in_force = lever.in_force(config)
        now = self.estimate(in_force) if in_force else self.by_default(lever) or Estimate()
        evidence = self.evidence(lever, agent)._replace(in_force=in_force, share_now=now.share)
        if (choice := lever.advise(evidence)) is None:
            return None
        estimate = self.estimate(choice)
        return Advice(lever, choice, estimate, estimate.over(now) if now.saved else None)

    def evidence(self, lever: Lever[Any], agent: Agent) -> Evidence[Any]:
        """For the lever's `notes` and `costs`, from this agent's sessions."""
        own = {s: period for s, period in self._periods.items() if s.home.agent == agent.name}
        currency = next(map(self._billing.currency_of, own), "")
        return Evidence(
            agent,
            self._surveys(lever, own),
            self._calibration(lever, agent),
            self._of(own).estimate,
            partial(show_money, currency=currency),
        )

    def replay(self, session: Session, choice: Choice) -> Replay:
        """One session as it would have gone: `sent` has each request's size."""
        return self._act(choice, self._figures[session].as_logged(ALWAYS))

    def save(self) -> None:
        """Put what has been worked out in the sessions' caches. Call it once the work is done."""
        for figures in self._figures.values():
            figures.save()

    def _of(self, periods: dict[Session, Period]) -> Simulator:
        part = copy(self)
        part._periods = periods
        return part

    def _key(self, choice: Choice, agent: Agent) -> str:
        used = [
            (lever.name, lever.changes(choice), self._calibration(lever, agent))
            for lever in _acting(choice, agent)
        ]
        return hashed(ascii((used, self._texts is None)))

    def _act(self, choice: Choice, replay: Replay) -> Replay:
        agent = get_agent(replay.session.home.agent)
        for lever in _acting(choice, agent):
            calibration = self._calibration(lever, agent)
            replay = lever.predict(replay, Inputs(choice, calibration, self._billing, self._texts))
        return replay

    def _work_out(self, choice: Choice, logged: Replay) -> tuple[Any, ...]:
        replay = self._act(choice, logged)
        saved = logged.cost - replay.cost
        least = saved - replay.more_requests * replay.cost
        return tuple(Estimate(logged.bill, saved, least, replay.harm))

    def _calibration(self, lever: Lever[Any], agent: Agent) -> Any:
        key = lever.name, agent.name
        if key not in self._calibrations:
            every = {s: ALWAYS for s in self._figures if s.home.agent == agent.name}
            self._calibrations[key] = lever.calibrate(agent, self._surveys(lever, every))
        return self._calibrations[key]

    def _surveys(self, lever: Lever[Any], periods: dict[Session, Period]) -> list[Any]:
        found = (self._figures[s].get(lever.name, own, lever.survey) for s, own in periods.items())
        return [each for each in found if each is not None]


def _acting(choice: Choice, agent: Agent) -> list[Lever[Any]]:
    return [lever for lever in all_levers() if lever.part_of(choice) and lever.applies_to(agent)]
