"""What `/slimtui` tells the user inside an agent. The model never gets it."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from slimtui.agents.live_protocol import Answer, Summary
from slimtui.bill.prices import load_prices, show_money
from slimtui.engines.context import Exchange
from slimtui.engines.host import Host
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.snapshots import Snapshot
from slimtui.tokens import count_tokens

LARGE_CONTEXT = 100_000
"""In tokens. Below it, an expired cache is not worth the user's attention."""


class _InputPrice(NamedTuple):
    cached: float
    uncached: float
    currency: str

    def of(self, tokens: int, is_cached: bool) -> str:
        return show_money(tokens * (self.cached if is_cached else self.uncached), self.currency)


def summarise(asked: Summary, slimmed: Sequence[tuple[Exchange, Snapshot]], host: Host) -> Answer:
    """`slimmed` has the results in the context that have a saved original."""
    tokens, price = asked.prompt_tokens, _input_price(asked)
    saved = sum(_tokens_saved(*each, asked.model, host) for each in slimmed)
    said = [_("Nothing in this context has been slimmed yet.")]
    if slimmed:
        saving = _(
            "Results slimmed in this context: {results}. Each request saves {saved:,} tokens."
        )
        said = [saving.format(results=len(slimmed), saved=saved)]
    if not tokens:
        return Answer(text=said[0])
    size = _("The context is {tokens:,} tokens, {share:.0%} less than without slimtui.")
    size = size if saved else _("The context is {tokens:,} tokens.")
    said.append(size.format(tokens=tokens, share=saved / (tokens + saved)))
    is_expired = asked.cache_seconds_left == 0
    if price is None:
        cost = _("The cache has expired, so the next request pays for all {tokens:,} tokens.")
        said += [cost.format(tokens=tokens)] * is_expired
    else:
        cost = (
            _("The cache has expired: the next request will cost about {cold}, not {warm}.")
            if is_expired
            else _("The next request will cost about {warm}, or {cold} once the cache has expired.")
        )
        said.append(cost.format(warm=price.of(tokens, True), cold=price.of(tokens, False)))
    warning = said[-1] if is_expired and tokens >= LARGE_CONTEXT else None
    return Answer(text="\n".join(said), warning=warning)


def _tokens_saved(served: Exchange, original: Snapshot, model: str, host: Host) -> int:
    with suppress(SlimtuiError):
        whole = "\n".join(original.load().values())
        before = count_tokens(whole, model) * host.share_sent(served.origin.tool, len(whole))
        return max(0, round(before) - count_tokens("\n".join(served.blocks), model))
    return 0


def _input_price(asked: Summary) -> _InputPrice | None:
    prices = load_prices().for_usage({asked.model: asked.prompt_tokens})
    rates = prices.rates_for(asked.model, time.time(), asked.prompt_tokens)
    if rates is None or rates.hit is None or rates.miss is None:
        return None
    write = {"5m": rates.write_5m, "1h": rates.write_1h}.get(asked.cache_lifetime or "")
    return _InputPrice(
        rates.hit / 1e6, (write or rates.miss) / 1e6, prices.currency_of(asked.model)
    )
