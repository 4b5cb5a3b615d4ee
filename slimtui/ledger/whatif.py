"""What-ifs on history: what selective-context and each reasoning strategy would have done."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from slimtui.bill.billing import Billing
from slimtui.engines import all_engines
from slimtui.engines.reasoning import CutReasoning, is_over_budget
from slimtui.engines.settings import Settings
from slimtui.ledger.context_options import SELECTIVE, row_settings
from slimtui.ledger.context_rules import choose_drops, is_noise
from slimtui.ledger.whatif_cache import Replay, Rewrite
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Entry, EntryKind, Progress, Session, Text, no_progress

STRATEGIES = ("never", "newest", "all", "cold", "auto")
_STRATEGY = "reasoning.strategy"


class WhatIf(NamedTuple):
    """One what-if's rewrites. Each stands alone: they are alternatives, never to be added."""

    name: str
    """selective-context, or one of `STRATEGIES`."""
    rewrites: list[Rewrite]

    @property
    def candidates(self) -> int:
        return sum(len(rewrite.cuts) for rewrite in self.rewrites)

    @property
    def removed(self) -> int:
        return sum(rewrite.removed for rewrite in self.rewrites)

    @property
    def sent_saved(self) -> int:
        return sum(rewrite.sent_saved for rewrite in self.rewrites)

    @property
    def rebilled(self) -> int:
        return sum(rewrite.rebilled for rewrite in self.rewrites)

    @property
    def gain(self) -> float | None:
        return _sum_priced(rewrite.gain for rewrite in self.rewrites)

    @property
    def cost(self) -> float | None:
        return _sum_priced(rewrite.cost for rewrite in self.rewrites)

    @property
    def net(self) -> float | None:
        return _sum_priced(rewrite.net for rewrite in self.rewrites)


def _sum_priced(amounts: Iterable[float | None]) -> float | None:
    """Unknown only if no rewrite has a price."""
    every = list(amounts)
    priced = [amount for amount in every if amount is not None]
    return sum(priced, 0.0) if priced or not every else None


def what_if_settings(workspace: Workspace, current: Settings) -> tuple[Settings, Settings]:
    """The selective-context options, and the settings that have the `reasoning.*` options."""
    if _STRATEGY not in current.options:
        owner = next(engine for engine in all_engines() if _STRATEGY in engine.defaults().options)
        current = workspace.config.settings(owner.name)
    return row_settings(workspace, SELECTIVE), current


def what_ifs(
    sessions: Sequence[Session],
    selective: Settings,
    slimmer: Settings,
    billing: Billing,
    provider_cached: bool = False,
    progress: Progress = no_progress,
) -> list[WhatIf]:
    """selective-context and then each reasoning strategy, over the sessions as they were logged."""
    found: dict[str, list[Rewrite]] = {name: [] for name in (SELECTIVE.engine, *STRATEGIES)}

    @cache
    def cut_size(entry: Entry) -> int:
        if entry.text is None or not is_over_budget(entry.tokens, slimmer):
            return entry.tokens
        blocks = (CutReasoning(block, slimmer).stats for block in entry.text.load())
        return entry.tokens - sum(max(0, s["tokensIn"] - s["tokensOut"]) for s in blocks)

    for done, session in enumerate(sessions):
        entries = session.entries
        may_fill = sum(entry.tokens for entry in entries) >= selective["pressureThresholdTokens"]
        may_cut = any(e.kind is EntryKind.REASONING and cut_size(e) < e.tokens for e in entries)
        for name in [SELECTIVE.engine] * may_fill + ["newest", "cold", "auto"] * may_cut:
            progress(done, len(sessions))
            replay = Replay(session, billing, provider_cached)
            if name == SELECTIVE.engine:
                _drop_noise(replay, selective)
            else:
                _cut_reasoning(replay, name, slimmer["reasoning.coldAfterMs"], cut_size)
            found[name] += replay.rewrites
    # Every reply is carried by the next request, so only the newest is ever uncarried.
    found["all"] = found["newest"]
    return [WhatIf(name, rewrites) for name, rewrites in found.items()]


def _drop_noise(replay: Replay, options: Settings) -> None:
    session, least = replay.session, options["minTokens"]
    entries = session.entries
    waiting: dict[int, Text] = {}

    @cache
    def is_droppable(position: int) -> bool:
        return is_noise(waiting[position].load(), options)

    for index in replay.requests():
        # Our estimate is never below the plugin's four characters a token, so it can preselect.
        for position in replay.arrived:
            if (result := entries[position].result) and entries[position].tokens >= least:
                waiting[position] = result.logged
        for position in replay.departed:
            waiting.pop(position, None)
        turn = session.requests[index].turn
        noisy = ((p, turn - entries[p].turn) for p in waiting if is_droppable(p))
        if dropped := choose_drops(noisy, replay.surface, options):
            replay.rewrite(dict.fromkeys(dropped, 0))
            for position in dropped:
                del waiting[position]


def _cut_reasoning(
    replay: Replay, strategy: str, cold_after_ms: int, cut_size: Callable[[Entry], int]
) -> None:
    session = replay.session
    entries = session.entries
    uncut: set[int] = set()
    for index in replay.requests():
        arrived = [p for p in replay.arrived if entries[p].kind is EntryKind.REASONING]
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
            replay.rewrite({p: cut_size(entries[p]) for p in chosen}, expired)


def _pause_ms(session: Session, index: int) -> float:
    before, now = session.requests[max(index - 1, 0)].time, session.requests[index].time
    return 0 if before is None or now is None else (now - before) * 1000


def _was_warm(session: Session, index: int) -> bool:
    """Whether the log shows that, pause or not, most of the last prompt came from the cache."""
    hit, before = session.requests[index].usage.hit, session.requests[index - 1].usage
    return bool(hit and 2 * hit > (before.hit or 0) + (before.miss or 0))
