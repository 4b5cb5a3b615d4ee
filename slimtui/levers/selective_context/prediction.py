"""What selective-context would have dropped from a logged session."""

from collections.abc import Container
from functools import cache

from slimtui.bill.billing import Billing
from slimtui.engines.settings import Settings
from slimtui.levers.rewriting import History, Rewrite
from slimtui.levers.selective_context.decision import choose_drops, is_noise
from slimtui.stores.model import Result, Session, Text


def drops(
    session: Session,
    options: Settings,
    billing: Billing,
    provider_cached: bool = False,
    passed_over: Container[Result] = (),
) -> list[Rewrite]:
    entries, least = session.entries, options["minTokens"]
    if sum(entry.tokens for entry in entries) < options["pressureThresholdTokens"]:
        return []
    history = History(session, billing, provider_cached)
    waiting: dict[int, Text] = {}

    @cache
    def is_droppable(position: int) -> bool:
        return is_noise(waiting[position].load(), options)

    for index in history.requests():
        # Our estimate is never below the plugin's four characters a token, so it can preselect.
        for position in history.arrived:
            result = entries[position].result
            if result and entries[position].tokens >= least and result not in passed_over:
                waiting[position] = result.logged
        for position in history.departed:
            waiting.pop(position, None)
        turn = session.requests[index].turn
        noisy = ((p, turn - entries[p].turn) for p in waiting if is_droppable(p))
        if dropped := choose_drops(noisy, history.surface, options):
            history.rewrite(dict.fromkeys(dropped, 0))
            for position in dropped:
                del waiting[position]
    return history.rewrites
