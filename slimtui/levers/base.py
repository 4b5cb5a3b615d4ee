"""The contract of a lever: one way to make requests smaller or cheaper."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

from slimtui.engines.options import Option, Value, spell
from slimtui.engines.settings import Settings
from slimtui.i18n import _
lazy from slimtui.agents.base import Agent
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.bill.billing import Billing
lazy from slimtui.levers.replay import Replay
lazy from slimtui.levers.rewriting import WhatIf
lazy from slimtui.stores.model import Session

Values = Mapping[str, Value]
"""By the key that `--set` takes."""
Configured = Callable[[Settings], Settings]
"""Gives the user's values for a plugin, from its defaults."""
_LEAST_SHARE = 0.01
"""Of the bill. A smaller saving is not worth a change."""


class Choice(NamedTuple):
    """Settings for any number of levers. What it leaves out stays as the logs have it."""

    values: Values = {}
    engine: Settings | None = None
    """What slims the results."""

    def __or__(self, other: Choice) -> Choice:
        return Choice({**self.values, **other.values}, other.engine or self.engine)


class Estimate(NamedTuple):
    """What a choice would have done to some sessions."""

    bill: float = 0
    """As logged."""
    saved: float = 0
    """Net, if the agent does the same work."""
    least_saved: float = 0
    """If it needs more requests, as `Replay.more_requests` has it."""
    harm: Mapping[str, float] = {}

    @property
    def share(self) -> float:
        return self.saved / self.bill if self.bill else 0

    @property
    def least_share(self) -> float:
        return self.least_saved / self.bill if self.bill else 0

    def over(self, other: Estimate) -> Estimate:
        """Measured against what `other` leaves of the bill."""
        bill, saved, least = (amount - other.saved for amount in self[:3])
        harm = {key: amount - other.harm.get(key, 0) for key, amount in self.harm.items()}
        return Estimate(bill, saved, least, harm)


def add_up(parts: Iterable[tuple[Any, ...]]) -> Estimate:
    """Each part has the fields of an `Estimate`. Plain tuples load faster from the cache."""
    bill = saved = least = 0.0
    harm: dict[str, float] = {}
    for own_bill, own_saved, own_least, own_harm in parts:
        bill, saved, least = bill + own_bill, saved + own_saved, least + own_least
        for key, amount in own_harm.items():
            harm[key] = harm.get(key, 0) + amount
    return Estimate(bill, saved, least, harm)


class EngineSaving(NamedTuple):
    """What an engine would do to one session, beyond the slimming that its log records."""

    tokens: Mapping[int, float]
    """Billed tokens saved, by index in `Session.results`."""
    money: float
    """Net of what the agent would fetch again."""
    hidden_tokens: int = 0
    findings: int = 0


class Texts(Protocol):
    """What takes a session's texts to tell. The ledger works it out, and only when asked."""

    def key(self, session: Session, engine: Settings) -> str:
        """Changes whenever `engine_saving` may, and is quick."""

    def engine_saving(self, session: Session, engine: Settings) -> EngineSaving: ...

    def edits(self, session: Session) -> Iterable[tuple[int, int]]:
        """Each edit and the read that it rested on, by index in `Session.results`."""


class Inputs(NamedTuple):
    """What a lever has for its prediction of one session."""

    choice: Choice
    calibration: Any
    """What its `calibrate` gave for the session's agent."""
    billing: "Billing"
    texts: Texts | None
    """None while only usage has been read."""


class Evidence[Survey](NamedTuple):
    """What one agent's sessions tell a lever."""

    agent: "Agent"
    surveys: Sequence[Survey]
    calibration: Any
    estimate: Callable[[Choice], Estimate]
    money: Callable[[float], str]
    """Writes an amount."""
    in_force: Choice | None = None
    """What the agent's settings say; None if it has its default."""
    share_now: float = 0
    """Of the logged bill, what the agent saves already as it runs now."""

    def is_worth(self, choice: Choice, least_share: float = _LEAST_SHARE) -> bool:
        """Whether a change to it would save that much more of the bill."""
        return self.estimate(choice).share - self.share_now >= least_share


class Cost(NamedTuple):
    """Something that requests carried, and could do without."""

    name: str
    tokens: int
    money: float
    calls: int | None = None
    remedy: str = ""


class Lever[Survey]:
    """A subclass needs `name`, `title`, `options` and `predict`. Its messages are marked by `N_`.

    A `Survey` is what it notes of one logged session, in plain data and named tuples.
    """

    name: str
    title: str
    options: tuple[Option, ...] = ()
    harms: ClassVar[Mapping[str, str]] = {}
    """A column's title, by the key of each harm that it counts."""
    caveat = ""
    """What a reader of its saving should know."""
    hiding_name = ""
    """What a total calls it, if it hides anything: "earlier compaction"."""
    acts_last = False
    """Whether it goes by the sizes that the other levers leave."""

    def applies_to(self, agent: Agent) -> bool:
        """Whether it can be predicted for this agent's sessions."""
        return True

    def part_of(self, choice: Choice) -> Choice | None:
        """Its own settings; None if there are none."""
        values = {o.key: choice.values[o.key] for o in self.options if o.key in choice.values}
        return Choice(values) if values else None

    def survey(self, logged: Replay) -> Survey | None:
        return None

    def calibrate(self, agent: Agent, surveys: Sequence[Survey]) -> Any:
        """Figures for `predict`. Keep them coarse: their `repr` is part of the cache's keys."""

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        """The session with this lever on. A decision may use only the requests before it."""
        return replay

    def agent_default(self, agent: Agent, session: Session) -> Values:
        """What today's agent does with nothing set, where old logs may show otherwise."""
        return {}

    def trials(self) -> list[Choice]:
        """The settings worth trying, in the order of a curve."""
        return [Choice({option.key: value}) for option in self.options for value in option.trials]

    def advise(self, evidence: Evidence[Survey]) -> Choice | None:
        """By default the best of the trials, if it beats what is in force by enough."""
        best = max(self.trials(), key=lambda trial: evidence.estimate(trial).saved, default=None)
        return best if best and evidence.is_worth(best) else None

    def can_switch_on(self, config: Configuration) -> bool:
        return all(option.key in config.controls for option in self.options)

    def in_force(self, config: Configuration) -> Choice | None:
        values = {option.key: config.value_in_force(option.key) for option in self.options}
        return self.part_of(Choice({k: v for k, v in values.items() if v is not None}))

    def changes(self, choice: Choice) -> Values:
        """What to set in an agent, by the keys of its controls."""
        return (self.part_of(choice) or Choice()).values

    def assignments(self, choice: Choice) -> list[str]:
        """The same, as `--set` takes it."""
        return [f"{key}={spell(value)}" for key, value in self.changes(choice).items()]

    def signs_of_being_ignored(self, choice: Choice, sessions: Sequence[Session]) -> list[str]:
        """What shows that these sessions, begun since the choice was set, have not followed it."""
        return []

    def hides(self, estimate: Estimate) -> bool:
        """Whether the model would see less."""
        return False

    def action(self, choice: Choice) -> str:
        """What the choice does, in a few words."""
        return f"{_(self.title)}: {', '.join(self.assignments(choice))}"

    def harm(self, estimate: Estimate) -> str:
        """What it hides or costs, in a few words."""
        return _("hides nothing")

    def what_ifs(self, engine: Settings, configured: Configured) -> list[WhatIf]:
        """Its ways of rewriting history, which the context's report prices cut by cut."""
        return []

    def notes(self, evidence: Evidence[Survey]) -> list[str]:
        """What else the sessions show, whether or not it is advised."""
        return []

    def costs(self, evidence: Evidence[Survey]) -> list[Cost]:
        """The dearest first."""
        return []
