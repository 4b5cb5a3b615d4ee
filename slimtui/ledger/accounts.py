"""An audit's figures grouped, and set beside what the logs recorded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from slimtui.ledger.auditor import Audit, effect_of
from slimtui.ledger.context import Step, Timeline
from slimtui.ledger.figures import Prediction, Totals, add_up, share
from slimtui.ledger.scope import Scope
from slimtui.stores.model import Result, Session


class Recorded(NamedTuple):
    """What did happen. A slimmed result whose original is gone counts at its logged size."""

    resultsBounded: int
    tokensIn: int
    tokensOut: int
    sentTokensIn: int
    sentTokensOut: int

    @property
    def saving(self) -> float:
        return share(self.tokensIn - self.tokensOut, self.tokensIn)

    @property
    def sent_saving(self) -> float:
        return share(self.sentTokensIn - self.sentTokensOut, self.sentTokensIn)


class Group(NamedTuple):
    name: str
    results: list[Result]
    totals: Totals
    recorded: Recorded


class Sent(NamedTuple):
    """All that a session's requests carried, by our estimate and as the provider counted it."""

    session: Session | None
    requests: int
    results: int
    reasoning: int
    rest: int
    replayed: int
    """The estimate for just those requests that reported their size…"""
    reported: int
    """…and what they reported."""

    @property
    def error(self) -> float | None:
        return self.replayed / self.reported - 1 if self.reported else None


def recorded(predictions: Sequence[Prediction]) -> Recorded:
    own = [p.result for p in predictions if not p.result.inherited]
    return Recorded(
        sum(result.slimmed_by is not None for result in own),
        sum(result.text_stats.tokens for result in own),
        sum(result.logged_tokens for result in own),
        sum(p.tokens_in * p.sends for p in predictions),
        sum(p.result.logged_tokens * p.sends for p in predictions),
    )


def break_down(audit: Audit, name_of: Callable[[Prediction], str]) -> list[Group]:
    """The groups, those that sent the most first."""
    members: dict[str, tuple[list[Prediction], list[Totals]]] = {}
    for case, prediction in zip(audit.cases, audit.predictions, strict=True):
        predictions, parts = members.setdefault(name_of(prediction), ([], []))
        predictions.append(prediction)
        parts += [case.facts] if prediction is case.whole else [case.facts, effect_of(prediction)]
    groups = [
        Group(name, [p.result for p in predictions], add_up(parts), recorded(predictions))
        for name, (predictions, parts) in members.items()
    ]
    return sorted(groups, key=lambda group: (-group.totals.sentTokensIn, group.name))


def sent_by_session(sessions: Iterable[Session], scope: Scope) -> Iterator[Sent]:
    for session in sessions:
        if steps := [step for step in Timeline(session).steps if scope.has_time(step.time)]:
            yield _sum_steps(session, steps)


def all_sent(parts: Sequence[Sent]) -> Sent:
    return Sent(None, *(sum(getattr(part, name) for part in parts) for name in Sent._fields[1:]))


def _sum_steps(session: Session, steps: list[Step]) -> Sent:
    return Sent(
        session,
        len(steps),
        sum(step.results for step in steps),
        sum(step.reasoning for step in steps),
        sum(step.rest for step in steps),
        sum(step.size for step in steps if step.reported),
        sum(step.reported or 0 for step in steps),
    )
