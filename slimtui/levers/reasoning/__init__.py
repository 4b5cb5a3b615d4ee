"""Cutting the middle out of old reasoning. No agent can do it, so it is only ever a what-if."""

from collections.abc import Callable
from functools import cache, partial

from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.levers.base import Configured, Lever
lazy from slimtui.levers.reasoning.cutting import MARKER_COST, CutReasoning, is_over_budget
lazy from slimtui.levers.rewriting import History, WhatIf
lazy from slimtui.stores.model import Entry, Session

STRATEGIES = ("never", "newest", "all", "cold", "auto")


class Reasoning(Lever[None]):
    """Its options are token-slimmer's `reasoning.*`."""

    name = "reasoning"
    title = N_("Cut old reasoning")

    def what_ifs(self, engine: Settings, configured: Configured) -> list[WhatIf]:
        options = reasoning_settings(engine, configured)
        cut_size = cache(partial(_cut_size, options))
        return [
            WhatIf(
                name=strategy,
                title=_("reasoning: {strategy}").format(strategy=strategy),
                json_path=(self.name, strategy),
                act=partial(_cut, strategy, options["reasoning.coldAfterMs"], cut_size),
                why_idle=_why_idle(strategy, options),
                is_chosen=strategy == options["reasoning.strategy"].replace("never", "auto"),
                shorten=partial(CutReasoning, settings=options),
            )
            for strategy in STRATEGIES
        ]


def reasoning_settings(engine: Settings, configured: Configured) -> Settings:
    """Those of the current engine if it has the options."""
    has_them = "reasoning.strategy" in engine.options
    return engine if has_them else configured(get_engine("token-slimmer").defaults())


def _cut_size(options: Settings, entry: Entry) -> int:
    if entry.text is None or not is_over_budget(entry.tokens, options):
        return entry.tokens
    blocks = (CutReasoning(block, options).stats for block in entry.text.load())
    return entry.tokens - sum(max(0, each["tokensIn"] - each["tokensOut"]) for each in blocks)


def _cut(strategy: str, cold_ms: int, cut_size: Callable[[Entry], int], history: History) -> None:
    """Every reply is carried by the next request, so `all` cuts only the newest too."""
    session, entries = history.session, history.session.entries
    long = {p for p, e in enumerate(entries) if e.label == "reasoning" and cut_size(e) < e.tokens}
    uncut: set[int] = set()
    for index in history.requests() if long and strategy != "never" else ():
        new = [position for position in history.came if position in long]
        uncut.update(new)
        is_cold = strategy in ("cold", "auto") and _pause_ms(session, index) > cold_ms
        if is_cold:
            chosen = sorted(position for position in uncut if entries[position].stop > index)
            uncut.clear()
        else:
            chosen = [p for p in new if strategy != "cold" and not entries[p].inherited]
            uncut.difference_update(chosen)
        if chosen:
            expired = is_cold and not _was_warm(session, index)
            history.rewrite({p: cut_size(entries[p]) for p in chosen}, expired)


def _pause_ms(session: Session, index: int) -> float:
    before, now = session.requests[max(index - 1, 0)].time, session.requests[index].time
    return 0 if before is None or now is None else (now - before) * 1000


def _was_warm(session: Session, index: int) -> bool:
    """Whether the log shows that, pause or not, most of the last prompt came from the cache."""
    return 2 * (session.requests[index].usage.hit or 0) > session.requests[index - 1].usage.input


def _why_idle(strategy: str, options: Settings) -> str:
    budget, seconds = options["reasoning.budgetTokens"], options["reasoning.coldAfterMs"] / 1000
    if strategy == "never":
        return _("This strategy leaves all reasoning as it is.")
    if budget <= MARKER_COST:
        return _("reasoning.budgetTokens leaves no room beside the marker, so nothing is cut.")
    reason = (
        _("No readable reasoning over {budget} tokens was sent after a pause of {seconds} seconds.")
        if strategy == "cold"
        else _("No readable reasoning over {budget} tokens was sent again.")
    )
    return reason.format(budget=f"{budget:,}", seconds=f"{seconds:,.0f}")
