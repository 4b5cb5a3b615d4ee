import pytest

from slimtui.errors import SlimtuiError
from slimtui.ledger.money import estimated_saving, recorded_bill
from slimtui.ledger.prices import BUILT_IN, Prices, Rates, load_prices
from slimtui.ledger.scope import WHOLE_STORE
from tests.ledger.audits import auditor_of, chatter, settings
from tests.stores.dsh_log import DshLog

PRICES = Prices("2026-01-01", "$", {"deepseek*": Rates(hit=1, miss=10, output=100)})
TABLE = '# 价格\ndate = 2026-01-01\ncurrency = "$"\n[models."deepseek*"]\nhit = 1\nmiss = 10\n'


def bill_of(home, usages, prices=PRICES):
    log = DshLog()
    for usage in usages:
        log.reply(usage=usage)
    return recorded_bill(auditor_of(home, log).store.sessions, WHOLE_STORE, prices)


def test_the_bill_is_reported_usage_at_the_rates(tmp_path):
    bill = bill_of(tmp_path, [(1_000_000, 200_000, 0), (0, 100_000, 10_000)])
    assert [charge.money for charge in bill.charges] == [1, 3, 1]
    assert (bill.input, bill.total) == (4, 5)


def test_missing_usage_is_unknown_not_zero(tmp_path):
    bill = bill_of(tmp_path, [(100, 10, 5), None])
    assert (bill.total, bill.without_usage) == (None, 1)


def test_a_missing_rate_leaves_the_other_figures(tmp_path):
    bill = bill_of(tmp_path, [(1_000_000, 1_000_000, 5)], BUILT_IN)
    assert (bill.input, bill.total) == (2.04, None)
    assert BUILT_IN.money(bill.total) == "unknown"


def test_a_saving_is_one_miss_and_then_hits(tmp_path):
    log = DshLog()
    log.step("\n".join(chatter()), command="import")
    for _ in range(3):
        log.reply()
    audit = auditor_of(tmp_path, log).audit(settings())
    saving = estimated_saving(audit, PRICES, lambda prediction: prediction.saved)
    assert saving == pytest.approx(audit.totals.tokensSaved * (10 + 2 * 1) / 1e6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_price_table_is_read_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "prices.toml"
    path.write_text(TABLE, encoding=encoding, newline="\r\n")
    assert load_prices(path).rates_for("DeepSeek-V4") == Rates(1, 10, None)


@pytest.mark.parametrize("text", ["hit =", "date = 1", TABLE + "output = -1", TABLE + "mis = 2"])
def test_a_bad_price_table_is_named(tmp_path, text):
    path = tmp_path / "prices.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(SlimtuiError, match=r"prices\.toml"):
        load_prices(path)
