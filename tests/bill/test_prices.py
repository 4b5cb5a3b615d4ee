import pickle
from datetime import datetime
from pathlib import Path

import pytest

from slimtui.bill.price_list import Rates, price_list
from slimtui.bill.prices import Prices, load_prices, user_prices
from slimtui.errors import SlimtuiError

YUAN = Prices(currency="¥")
TABLE = '# 价格\ndate = 2026-01-01\ncurrency = "$"\n[models."deepseek*"]\nhit = 1\nmiss = 10\n'


def at(moment):
    return datetime.fromisoformat(f"{moment}+00:00").timestamp()


def table(tmp_path, text):
    (tmp_path / "prices.toml").write_text(text, encoding="utf-8")
    return load_prices(tmp_path / "prices.toml")


@pytest.mark.parametrize(
    ("model", "moment", "rates"),
    [
        ("deepseek-flash", "2027-01-04T00:59", (0.02, 1, 4)),
        ("deepseek-flash", "2027-01-04T01:00", (0.04, 2, 8)),
        ("deepseek-flash", "2027-01-04T04:00", (0.02, 1, 4)),
        ("deepseek-flash", "2027-01-04T09:59", (0.04, 2, 8)),
        ("deepseek-flash", "2027-01-02T02:00", (0.02, 1, 4)),  # A Saturday.
        ("deepseek-flash", "2026-10-01T02:00", (0.02, 1, 4)),  # National Day.
        ("deepseek-v4-flash", "2026-08-14T02:00", (0.02, 1, 2)),
        ("deepseek-v4-flash", "2026-09-09T02:00", (0.1, 3, 9)),
        ("deepseek-v4-flash", "2026-09-09T12:00", (0.05, 1.5, 4.5)),
        ("deepseek-v4-flash", "2026-09-10T02:00", (0.04, 2, 8)),
        ("deepseek-v4-pro", "2026-08-14T02:00", (0.025, 3, 6)),
        ("deepseek-v4-pro", "2027-01-04T02:00", (0.3, 9, 27)),
    ],
)
def test_deepseek_goes_by_date_and_hour(model, moment, rates):
    assert YUAN.rates_for(model, at(moment)) == (*rates, rates[1], rates[1])


@pytest.mark.parametrize(
    ("model", "size", "rates"),
    [
        ("claude-opus-4-5-20251101", 0, (0.5, 5, 25, 6.25, 10)),
        ("claude-opus-5-5", 0, (0.2, 4, 20, 5, 8)),
        ("claude-sonnet-4-5", 200_000, (0.3, 3, 15, 3.75, 6)),
        ("claude-sonnet-4-5", 200_001, (0.6, 6, 22.5, 7.5, 12)),
        ("global.anthropic.claude-haiku-4-5-20251001-v1:0", 0, (0.1, 1, 5, 1.25, 2)),
        ("anthropic/Claude-Opus-5[1m]", 0, (0.5, 5, 25, 6.25, 10)),
        ("gpt-5-codex", 0, (0.125, 1.25, 10, 1.25, 1.25)),
        ("gpt-6.3-astra", 272_001, (0.8, 16, 60, 20, 20)),
    ],
)
def test_list_prices(model, size, rates):
    assert Prices().rates_for(model, at("2027-01-04T02:00"), size) == rates


def test_a_long_prompt_tier_ends_on_its_date():
    days = at("2026-03-12T12:00"), at("2026-03-13T12:00"), None, 1e300
    assert [Prices().rates_for("claude-opus-4-6", d, 300_000).miss for d in days] == [10, 5, 5, 5]


def test_fast_mode_has_its_own_price_or_none():
    assert Prices().rates_for("claude-opus-5", tier="fast").miss == 10
    assert Prices().rates_for("claude-haiku-4-5", tier="fast") is None


@pytest.mark.parametrize(
    ("model", "day", "size", "tier", "miss"),
    [
        ("gpt-5.5", "2026-05-01", 0, "fast", 12.5),  # Before the source checked it.
        ("gpt-5.5", "2027-01-04", 300_000, "flex", 5),
        ("gpt-5.6-sol", "2026-08-01", 0, "fast", 10),
        ("gpt-5.6-sol", "2026-11-01", 0, "fast", 8),
        ("gpt-5.6-sol", "2026-12-02", 0, "fast", 10),
        ("gpt-5.6-sol", "2026-12-02", 300_000, "fast", 20),
        ("gpt-6.2-sol", "2027-01-04", 0, "ultrafast", 6),
        ("gpt-6.2-sol", "2027-03-01", 0, "ultrafast", 12),
    ],
)
def test_a_tier_follows_the_standard_price(model, day, size, tier, miss):
    assert Prices().rates_for(model, at(f"{day}T12:00"), size, tier).miss == miss


def test_every_models_rules_are_in_date_order():
    for entry in price_list().models:
        days = [rule.get("since", "") for rule in entry["rules"]]
        assert days == sorted(days), entry["id"]


@pytest.mark.parametrize(
    ("model", "miss"),
    [
        ("claude-opus-5-5@default", 4),
        ("claude-sonnet-4-5@20250929", 3),
        ("openrouter/anthropic/claude-opus-4.5", 5),
        ("anthropic.claude-opus-5-5", 4),
        ("global.anthropic.claude-fable-5-v1", 10),
        ("eu.anthropic.claude-opus-5-5[1m]", 4.4),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", 3),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-v1:0", 5.5),
        ("arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-opus-5-v1:0", 5),
    ],
)
def test_resellers_names_and_regions(model, miss):
    assert Prices().rates_for(model).miss == miss


def test_a_region_costs_more_once_and_not_in_the_users_table():
    for model in ("claude-opus-5", "us.anthropic.claude-opus-5"):
        assert Prices().rates_for(model, tier="fast", is_regional=True).miss == 11
    own = Prices({"*": Rates(miss=2)}, "$")
    assert own.rates_for("claude-opus-5", is_regional=True).miss == 2


def test_every_listed_model_is_found_by_its_own_name():
    ids = [entry["id"] for entry in price_list().models]
    assert [name for name in ids if Prices().rates_for(name) is None] == []
    assert Prices().rates_for("claude-made-up") is Prices().rates_for("") is None


def test_the_currency_is_one_that_prices_the_most():
    def currency(prices, **tokens):
        return prices.for_usage({m.replace("_", "-"): n for m, n in tokens.items()}).currency

    assert currency(Prices(), deepseek_flash=5, unlisted=9) == "¥"
    assert currency(Prices(), deepseek_flash=500, claude_opus_5=1) == "$"
    euros = Prices({"deepseek*": Rates(1, 1, 1)}, "€", currency="€")
    assert currency(euros, deepseek_flash=5, claude_opus_5=1) == "€"
    assert currency(euros, claude_opus_5=1) == "$"
    assert currency(Prices({}, "$"), deepseek_flash=5) == "$"


def test_the_table_of_release_0_1_0_overrides_its_models_only():
    user_prices().parent.mkdir(parents=True)
    user_prices().write_bytes((Path(__file__).parents[1] / "data/prices-0.1.0.toml").read_bytes())
    prices = pickle.loads(pickle.dumps(load_prices()))
    assert (prices.date, prices.currency) == ("2027-01-02", "¥")
    assert prices.rates_for("deepseek-v4-pro") == (0.04, 2, 8, 2, 2)
    assert (prices.rates_for("claude-opus-5").miss, prices.currency_of("claude-opus-5")) == (5, "$")


def test_a_rate_left_out_is_the_list_price_in_the_same_currency(tmp_path):
    assert table(tmp_path, TABLE.replace("$", "USD")).rates_for("deepseek-flash").output == 1.2
    assert table(tmp_path, TABLE.replace("$", "€")).rates_for("deepseek-flash").output is None
    assert table(tmp_path, TABLE + "write_1h = 30").rates_for("deepseek-flash")[3:] == (10, 30)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_price_table_is_read_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "prices.toml"
    path.write_text(TABLE, encoding=encoding, newline="\r\n")
    assert load_prices(path).rates_for("DeepSeek-V9") == (1, 10, None, 10, 10)


@pytest.mark.parametrize(
    "text",
    ["hit =", "date = 1", *(TABLE + end for end in ("output = -1", "mis = 2", "output = nan"))],
)
def test_a_bad_price_table_is_named(tmp_path, text):
    with pytest.raises(SlimtuiError, match=r"prices\.toml"):
        table(tmp_path, text)
