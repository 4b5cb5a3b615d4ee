"""The providers' list prices, from the generated price_list.json."""

import json
import re
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_SATURDAY = 5
_RESELLER_AFFIXES = re.compile(r"^.*/|^(?:[a-z-]+\.)?(?:anthropic|openai)\.|\[.*\]$|-v\d+:\d+$")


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
    """Each has a pattern to `match`, and `rules`, of which the last that applies holds."""


@cache
def price_list() -> PriceList:
    return PriceList(**json.loads(Path(__file__).with_suffix(".json").read_bytes()))


def listed_currencies(model: str) -> list[str]:
    """Those in which the provider states its prices; none for an unknown model."""
    rules = _rules(model)
    return list(rules[0]["rates"]) if rules else []


def listed_rates(
    model: str, currency: str, moment: float | None, prompt_size: int, fast: bool
) -> Rates | None:
    """The rates of one request. Without a time, they are the latest and those of peak hours."""
    day, minute, is_workday = _calendar(None if moment is None else int(moment // 60))
    for rule in reversed(_rules(model)):
        if (
            day >= rule.get("since", "")
            and prompt_size > rule.get("above", -1)
            and fast == rule.get("fast", False)
            and (is_workday or "workdays" not in rule)
            and (minute is None or _is_within(minute, rule.get("minutes")))
        ):
            rates = rule["rates"].get(currency)
            return Rates(*rates) if rates else None
    return None


def tier_of(model: str, prompt_size: int) -> int:
    """The smallest size that is priced as this one is."""
    return next((start + 1 for start in _tier_starts(model) if prompt_size > start), 0)


@cache
def _tier_starts(model: str) -> list[int]:
    return sorted({rule["above"] for rule in _rules(model) if "above" in rule}, reverse=True)


@cache
def _rules(model: str) -> list[dict[str, Any]]:
    name = _RESELLER_AFFIXES.sub("", model.lower())
    # Compiling every pattern would take longer than adding up a cached bill.
    alike = (entry for entry in price_list().models if entry["id"][:1] == name[:1])
    return next((entry["rules"] for entry in alike if re.search(entry["match"], name)), [])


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
