"""The providers' list prices, from the generated price_list.json."""

import json
import re
import time
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_SATURDAY = 5
_LONGEST_NAME = 300
_AFFIXES = re.compile(
    r"^(?:.*/)?(?:(?:(?P<region>[a-z-]+)\.)?(?:anthropic|openai)\.)?"
    r"(?P<name>.*?)(?:-v\d+:\d+|(?<=\d)-v\d+|@[^@\[]*)?(?:\[[^\[]*\])?$",
    re.DOTALL,
)
"""What resellers and agents put round a name: a provider or an ARN, Bedrock's region and version,
Vertex's version, and the size of the context."""


class Rates(NamedTuple):
    """Per million tokens; None where a user's table gives no rate."""

    hit: float | None = None
    miss: float | None = None
    output: float | None = None
    write_5m: float | None = None
    write_1h: float | None = None


class PriceList(NamedTuple):
    date: str
    source: str
    holidays: list[str]
    """China's, on which DeepSeek has no peak hours."""
    models: list[dict[str, Any]]
    """Each has a pattern to `match`; `rules`, of which the last that applies holds; and `factors`
    on each of their rates, by tier or for `regional`, and then by their first day."""


class _Listing(NamedTuple):
    rules: Sequence[dict[str, Any]] = ()
    factors: Mapping[str, Mapping[str, Sequence[float]]] = {}
    is_regional: bool = False
    """Whether the name itself says so."""
    size_limits: Sequence[int] = ()
    """The prompt sizes above which rates change, rising."""


@cache
def price_list() -> PriceList:
    return PriceList(**json.loads(Path(__file__).with_suffix(".json").read_bytes()))


def listed_currencies(model: str) -> list[str]:
    """Those in which the provider states its prices; none for an unknown model."""
    rules = _listing(model).rules
    return list(rules[0]["rates"]) if rules else []


def listed_rates(
    model: str, currency: str, moment: float | None, prompt_size: int, tier: str, is_regional: bool
) -> Rates | None:
    """The rates of one request. Without a time, they are the latest and those of peak hours."""
    listing = _listing(model)
    day, minute, is_workday = _calendar(None if moment is None else int(moment // 60))
    applying = (
        rule["rates"].get(currency)
        for rule in reversed(listing.rules)
        if day >= rule.get("since", "")
        and prompt_size > rule.get("above", -1)
        and (is_workday or "workdays" not in rule)
        and (minute is None or _is_within(minute, rule.get("minutes")))
    )
    rates = next(applying, None)
    if not rates or (tier and tier not in listing.factors):
        return None
    for name in (tier, "regional" if is_regional or listing.is_regional else ""):
        if by_day := listing.factors.get(name):
            factors = by_day[max(since for since in by_day if since <= day)]
            rates = [round(rate * factor, 9) for rate, factor in zip(rates, factors, strict=True)]
    return Rates(*rates)


def size_class(model: str, prompt_size: int) -> int:
    """The smallest size of prompt that has the same rates."""
    limits = _listing(model).size_limits
    passed = bisect_left(limits, prompt_size)
    return limits[passed - 1] + 1 if passed else 0


@cache
def _listing(model: str) -> _Listing:
    parts = _AFFIXES.match(model.lower()[-_LONGEST_NAME:])
    assert parts, "every part is optional"
    name, is_regional = parts["name"], parts["region"] not in (None, "global")
    for entry in price_list().models:
        # Compiling every pattern would take longer than adding up a cached bill.
        if entry["id"][:1] == name[:1] and re.search(entry["match"], name):
            limits = sorted({rule["above"] for rule in entry["rules"] if "above" in rule})
            return _Listing(entry["rules"], entry.get("factors", {}), is_regional, limits)
    return _Listing()


def _calendar(minutes: int | None) -> tuple[str, int | None, bool]:
    """The UTC date, the minute of that day, and whether it is a working day in China."""
    if minutes is None or not 0 <= minutes < 2**28:
        return "9999", None, True
    utc = time.gmtime(60 * minutes)
    day = time.strftime("%Y-%m-%d", utc)
    is_workday = utc.tm_wday < _SATURDAY and day not in price_list().holidays
    return day, 60 * utc.tm_hour + utc.tm_min, is_workday


def _is_within(minute: int, spans: list[list[int]] | None) -> bool:
    return spans is None or any(start <= minute < stop for start, stop in spans)
