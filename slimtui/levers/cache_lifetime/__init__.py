"""`cacheLifetime`: a longer-lived cache costs more to write, and survives more pauses."""

from collections.abc import Iterator
from typing import NamedTuple

from slimtui.engines.options import Option
from slimtui.i18n import N_, _
from slimtui.levers.base import Choice, Evidence, Inputs, Lever
lazy from slimtui.agents.base import Agent
lazy from slimtui.levers.replay import Replay, Sent

KEY = "cacheLifetime"
_SECONDS = {"5m": 300, "1h": 3600}
_LEAST_SESSIONS = 5
"""To advise five minutes. A few without pauses say little, and pauses cost more than it saves."""


class Survey(NamedTuple):
    expiries: int
    money: float
    """What they cost."""
    latest_use: tuple[float, int] | None
    """The time of the main thread's last request, and its lifetime in seconds."""


class CacheLifetime(Lever[Survey]):
    name = KEY
    title = N_("Cache lifetime")
    options = (
        Option(
            KEY,
            "",
            N_("How long the provider keeps the cache of the main thread."),
            choices=tuple(_SECONDS),
            trials=tuple(_SECONDS),
        ),
    )

    def applies_to(self, agent: Agent) -> bool:
        return agent.facts().has_cache_lifetime

    def survey(self, logged: Replay) -> Survey:
        has_cache = any(each.hit or each.pays_for_writes for each in logged.sent)
        losses = [
            request.cost - _kept_warm(request, before).cost
            for request, before, pause in _with_pauses(logged)
            if has_cache
            and pause > _lifetime(before)
            and 2 * request.hit < min(before.size, request.size)
        ]
        session = logged.session
        end = session.requests[-1].time if session.requests and not session.is_subagent else None
        latest_use = (end, _lifetime(logged.sent[-1])) if end else None
        return Survey(sum(loss > 0 for loss in losses), sum(losses), latest_use)

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        """Another provider's model, whose writes are free, has no lifetime to choose."""
        if replay.session.is_subagent:
            return replay
        lifetime = _seconds(inputs.choice)
        sent = []
        for request, before, pause in _with_pauses(replay):
            if lifetime < pause <= _lifetime(before):
                request = request._replace(hit=0)
            elif before.pays_for_writes and _lifetime(before) < pause <= lifetime:
                request = _kept_warm(request, before)
            sent.append(request._replace(hour_share=lifetime == _SECONDS["1h"]))
        return replay.changed(sent)

    def advise(self, evidence: Evidence[Survey]) -> Choice | None:
        """With nothing set, the lifetime depends on the account, and the latest log shows it."""
        best = super().advise(evidence)
        uses = [each.latest_use for each in evidence.surveys if each.latest_use]
        _time, lifetime = max(uses, default=(0, 0))
        if best is None or (not evidence.in_force and _seconds(best) == lifetime):
            return None
        return best if best.values[KEY] == "1h" or len(uses) >= _LEAST_SESSIONS else None

    def action(self, choice: Choice) -> str:
        if choice.values[KEY] == "1h":
            return _("Keep the cache for an hour")
        return _("Keep the cache for five minutes")

    def notes(self, evidence: Evidence[Survey]) -> list[str]:
        count = sum(each.expiries for each in evidence.surveys)
        money = sum(each.money for each in evidence.surveys)
        if not count:
            return []
        note = _(
            "Caches that expired in a pause ({count:,}) cost {money}, {share:.1%} of the bill."
        )
        share = money / evidence.estimate(Choice()).bill
        return [note.format(count=count, money=evidence.money(money), share=share)]


def _with_pauses(replay: Replay) -> Iterator[tuple[Sent, Sent, float]]:
    """Each request, the one before, and the seconds between; 0 if they cannot share a cache."""
    requests = replay.session.requests
    for index, request in enumerate(requests):
        before = max(index - 1, 0)
        start, end = requests[before].time, request.time
        pause = end - start if start and end and requests[before].model == request.model else 0
        is_summarised = 2 * replay.sent[index].size < replay.sent[before].size
        yield replay.sent[index], replay.sent[before], 0 if is_summarised else pause


def _seconds(choice: Choice) -> int:
    return _SECONDS[str(choice.values[KEY])]


def _lifetime(request: Sent) -> int:
    return _SECONDS["1h" if request.hour_share else "5m"]


def _kept_warm(request: Sent, before: Sent) -> Sent:
    return request._replace(hit=max(request.hit, min(before.size, request.size)))
