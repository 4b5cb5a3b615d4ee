"""What each of token-slimmer's strategies would have cut from a logged session's reasoning."""

from collections.abc import Callable
from functools import cache

from slimtui.bill.billing import Billing
from slimtui.engines.settings import Settings
from slimtui.levers.reasoning.cutting import CutReasoning, is_over_budget
from slimtui.levers.rewriting import History, Rewrite
from slimtui.stores.model import Entry, EntryKind, Session


def cuts(
    session: Session, slimmer: Settings, billing: Billing, provider_cached: bool = False
) -> dict[str, list[Rewrite]]:
    """By strategy; empty if there is nothing to cut."""

    @cache
    def cut_size(entry: Entry) -> int:
        if entry.text is None or not is_over_budget(entry.tokens, slimmer):
            return entry.tokens
        blocks = (CutReasoning(block, slimmer).stats for block in entry.text.load())
        return entry.tokens - sum(max(0, s["tokensIn"] - s["tokensOut"]) for s in blocks)

    if not any(e.kind is EntryKind.REASONING and cut_size(e) < e.tokens for e in session.entries):
        return {}
    pause = slimmer["reasoning.coldAfterMs"]
    found = {
        strategy: _cut(History(session, billing, provider_cached), strategy, pause, cut_size)
        for strategy in ("newest", "cold", "auto")
    }
    # Every reply is carried by the next request, so only the newest is ever uncarried.
    return found | {"all": found["newest"]}


def _cut(
    history: History, strategy: str, cold_after_ms: int, cut_size: Callable[[Entry], int]
) -> list[Rewrite]:
    session = history.session
    entries = session.entries
    uncut: set[int] = set()
    for index in history.requests():
        arrived = [p for p in history.arrived if entries[p].kind is EntryKind.REASONING]
        uncut.update(p for p in arrived if cut_size(entries[p]) < entries[p].tokens)
        is_cold = strategy in ("cold", "auto") and _pause_ms(session, index) > cold_after_ms
        if is_cold:
            chosen = sorted(p for p in uncut if entries[p].stop > index)
            uncut.clear()
        elif strategy == "cold":
            continue
        else:
            chosen = [p for p in arrived if p in uncut and not entries[p].inherited]
            uncut.difference_update(chosen)
        if chosen:
            expired = is_cold and not _was_warm(session, index)
            history.rewrite({p: cut_size(entries[p]) for p in chosen}, expired)
    return history.rewrites


def _pause_ms(session: Session, index: int) -> float:
    before, now = session.requests[max(index - 1, 0)].time, session.requests[index].time
    return 0 if before is None or now is None else (now - before) * 1000


def _was_warm(session: Session, index: int) -> bool:
    """Whether the log shows that, pause or not, most of the last prompt came from the cache."""
    hit, before = session.requests[index].usage.hit, session.requests[index - 1].usage
    return bool(hit and 2 * hit > (before.hit or 0) + (before.miss or 0))
