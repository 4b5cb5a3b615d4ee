"""Write slimtui/bill/price_list.json from genai-prices.

    pip install genai-prices holidays
    python -m tests.fitting.price_list

genai-prices has dollars only, and cannot say that a peak holds from a date or on working days.
What it lacks for DeepSeek is below, from the provider's price page as quoted in its users' threads.
"""

import json
import re
from datetime import date
from importlib.metadata import version
from pathlib import Path

import holidays
from genai_prices import types
from genai_prices.data import providers

TARGET = Path(__file__).parents[2] / "slimtui/bill/price_list.json"
PROVIDERS = ("anthropic", "openai", "deepseek")
FIELDS = ("cache_read_mtok", "input_mtok", "output_mtok", "cache_write_mtok", "cache_write_1h_mtok")
NOT_FOR_AGENTS = re.compile(
    "audio|image|realtime|transcribe|tts|embedding|moderation|live|search|^ft:|\\.ft-"
    "|ada|babbage|curie|davinci|gpt-3"
)

REGIONAL_FACTOR = 1.1
"""For Claude in one region: Anthropic's `inference_geo`, and Bedrock's regional ids."""
REGIONAL = re.compile(r"claude-(?![23v]|opus-4-[01]|sonnet-4-0)")
"""Before 4.5 a region cost no more."""
PEAKS_SINCE, WORKDAYS_SINCE = "2026-08-17", "2026-08-23"
PEAK_MINUTES = [[60, 240], [360, 600]]
PEAK_FACTOR = 2
FLASH_YUAN = [0.02, 1, 4]
OFF_PEAK_YUAN = {
    "deepseek-flash": {"": FLASH_YUAN},
    "deepseek-v4-flash": {
        "": [0.02, 1, 2],
        PEAKS_SINCE: [0.05, 1.5, 4.5],
        "2026-09-10": FLASH_YUAN,
    },
    "deepseek-v4-pro": {"": [0.025, 3, 6], PEAKS_SINCE: [0.15, 4.5, 13.5]},
}
"""Hit, miss and output, by the first day of each of the source's periods."""


def pattern(clause):
    match clause:
        case types.ClauseOr():
            return "|".join(map(pattern, clause.or_))
        case types.ClauseAnd():
            return "".join(f"(?=.*?(?:{pattern(part)}))" for part in clause.and_)
        case types.ClauseEquals():
            return f"^{re.escape(clause.equals.lower())}$"
        case types.ClauseStartsWith():
            return f"^{re.escape(clause.starts_with.lower())}"
        case types.ClauseEndsWith():
            return f"{re.escape(clause.ends_with.lower())}$"
        case types.ClauseContains():
            return re.escape(clause.contains.lower())
    return clause.regex


def condition(constraint):
    match constraint:
        case types.StartDateConstraint():
            return {"since": str(constraint.start_date)}
        case types.TimeOfDateConstraint():
            ends = constraint.start_time, constraint.end_time
            return {"minutes": [[60 * end.hour + end.minute for end in ends]]}
    return {}


def rules(prices, when):
    """A rule for the base rates, and one for each long-prompt tier."""
    given = [getattr(prices, field, None) for field in FIELDS]
    if given[1] is None or given[2] is None:
        return []
    starts = {tier.start for rate in given for tier in getattr(rate, "tiers", ())}
    found = []
    for start in [0, *sorted(starts)]:
        hit, miss, output, write_5m, write_1h = (rate_above(rate, start) for rate in given)
        write_5m = write_5m or miss
        rates = [miss if hit is None else hit, miss, output, write_5m, write_1h or write_5m]
        found.append(when | ({"above": start} if start else {}) | {"rates": {"$": rates}})
    return found


def rate_above(rate, size):
    if isinstance(rate, types.TieredPrices):
        rate = [rate.base, *(tier.price for tier in rate.tiers if tier.start <= size)][-1]
    return None if rate is None else float(rate)


def with_peaks_and_yuan(model_id, source_rules):
    found = []
    periods = [rule for rule in source_rules if "minutes" not in rule]
    for rule in periods:
        since = rule.get("since", "")
        hit, miss, output = OFF_PEAK_YUAN[model_id][since]
        rates = rule["rates"] | {"¥": [hit, miss, output, miss, miss]}
        found.append(rule | {"rates": rates})
        if since or len(periods) == 1:
            doubled = {sign: [PEAK_FACTOR * r for r in each] for sign, each in rates.items()}
            peak = rule | {"minutes": PEAK_MINUTES, "rates": doubled}
            if since == PEAKS_SINCE:
                found += [peak, {"since": WORKDAYS_SINCE, "rates": rates}]
                peak = peak | {"since": WORKDAYS_SINCE}
            found.append(peak | {"workdays": True})
    assert found[-1]["rates"]["$"] == source_rules[-1]["rates"]["$"], "the peak has changed"
    return found


def model_entry(model):
    if isinstance(model.prices, list):
        found = [r for each in model.prices for r in rules(each.prices, condition(each.constraint))]
    else:
        found = rules(model.prices, {})
    if model.id in OFF_PEAK_YUAN:
        found = with_peaks_and_yuan(model.id, found)
    found.sort(key=lambda rule: rule.get("since", ""))
    entry = {"id": model.id, "match": pattern(model.match), "rules": found}
    factors = tier_factors(model, found)
    if REGIONAL.match(model.id):
        factors["regional"] = {"": [REGIONAL_FACTOR] * len(FIELDS)}
    return entry | ({"factors": factors} if factors else {})


def tier_factors(model, standard):
    """By tier and first day, its rates over the standard ones of that day.

    The source dates a tier by when it was first checked, and often omits its long-prompt rates.
    A tier's first factor therefore holds on earlier days too, and each holds at every size.
    """
    factors = {}
    variants = [(condition(v.constraint).get("since", ""), v) for v in model.price_variants or ()]
    for day, variant in sorted(variants, key=lambda pair: pair[0]):
        tier = variant.when.get("speed") or variant.when.get("service_tier")
        for rule in rules(variant.prices, {})[:1] if tier else ():
            base = [r for r in standard if "above" not in r and r.get("since", "") <= day][-1]
            pairs = zip(rule["rates"]["$"], base["rates"]["$"], strict=True)
            found = [round(rate / usual, 12) for rate, usual in pairs]
            by_day = factors.setdefault("fast" if tier == "priority" else tier, {"": found})
            if found != by_day[max(by_day)]:
                by_day[day] = found
    return factors


def main():
    today = date.today()
    days_off = holidays.country_holidays("CN", years=range(2026, today.year + 2))
    heading = {
        "date": str(today),
        "source": f"genai-prices {version('genai-prices')}",
        "holidays": [str(day) for day in sorted(days_off) if day.weekday() < 5],
    }
    entries = [
        model_entry(model)
        for provider in providers
        for model in provider.models
        if provider.id in PROVIDERS and not NOT_FOR_AGENTS.search(model.id)
    ]
    lines = [json.dumps(entry, ensure_ascii=False) for entry in entries if entry["rules"]]
    text = json.dumps(heading)[:-1] + ', "models": [\n' + ",\n".join(lines) + "\n]}\n"
    TARGET.write_text(text, encoding="utf-8", newline="\n")
    print(f"{len(lines)} models, from {heading['source']}")


if __name__ == "__main__":
    main()
