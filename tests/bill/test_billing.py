import json
import random
import tarfile

import pytest
from pytest import approx

from slimtui.agents.opening import open_store
from slimtui.bill.money import Volume
from slimtui.bill.price_list import Rates
from slimtui.bill.prices import Prices
from slimtui.commands.main import main
from slimtui.ledger.scope import Scope
from slimtui.report import bill as report
from slimtui.stores.model import Home, SideRequest, ToolDefinition, Usage
from slimtui.stores.packing import from_bytes, to_bytes
from slimtui.tokens import text_features
from tests.ledger import histories
from tests.ledger.histories import add, session_of

HIT, MISS, OUTPUT, WRITE_5M, WRITE_1H = RATES = Rates(1, 10, 100, 15, 20)
PRICES = Prices({"deepseek*": Rates(*(rate * 1e6 for rate in RATES))}, "$")
"""A rate above is the price of one token."""


def billing_of(*sessions, prices=PRICES):
    return histories.billing_of(*sessions, prices=prices)


def bill_of(*sessions, prices=PRICES):
    return billing_of(*sessions, prices=prices).bill(sessions)


def session_with(*usages, **names):
    session = session_of(len(usages), **names)
    histories.report(session, *usages)
    return session


def result(session, tokens, first, stop=None):
    return add(session, "result", "x" * int(3.6 * tokens), first, stop)


def test_each_kind_of_token_has_its_rate_and_side_requests_count():
    session = session_with((1000, 70, 3, 20, 40))
    session.side_requests = [SideRequest(0.0, "deepseek-flash", Usage(5, 0, 0), "advisor")]
    bill = bill_of(session)
    assert bill.cost == approx((1005 * HIT, 10 * MISS, 3 * OUTPUT, 20 * WRITE_5M, 40 * WRITE_1H))
    assert (bill.requests, bill.side.total, bill.billed) == (2, approx(5), (1070, 0, 0, 5, 0))
    for table in (report.spent_table(bill), report.charges_table(bill)):
        assert sum(row.money for row in table.rows) == approx(bill.total)


def test_what_has_no_price_or_usage_is_named_and_leaves_the_rest_known():
    priced = session_with((100, 0, 0), (None, None, None))
    unlisted = session_with((7, 7, 7), (7, 7, 7), name="t", model="unlisted")
    bill = bill_of(priced, unlisted)
    assert (bill.total, bill.unpriced, bill.without_usage) == (approx(100), {"unlisted": 2}, 1)
    assert "unlisted (2)" in report.bill_warnings(bill)[0]
    alone = report.bill_json(bill_of(unlisted), report.Saving(0, 0, 0))["money"]
    assert (alone["bill"]["total"], alone["savedPercentOfBill"]) == ("unknown", "unknown")
    assert alone["usage"] == {"hit": 14, "miss": 14, "output": 14}


def test_currencies_are_never_added():
    euros = PRICES._replace(own_currency="€")
    ours = session_with((9_000_000, 0, 0))
    other = session_with((0, 10, 0), (0, 999_990, 0), name="t", model="claude-opus-5")
    result(other, 100, 1)
    billing = billing_of(ours, other, prices=euros)
    bill = billing.bill([ours, other])
    assert (bill.currency, bill.total, bill.other_currencies) == (
        "€",
        approx(9e6),
        approx({"$": 5}),
    )
    assert billing.costs(other).per_token == [0]
    assert billing.bill([other]).shown_total == "$5.00"
    assert "$5.00" in report.bill_warnings(bill)[0]


def test_each_home_keeps_its_currency_whatever_else_is_open():
    yuan = session_with((0, 1_000_000, 0))
    dollars = session_with((0, 2_000_000, 0), name="t", model="claude-opus-5")
    yuan.home, dollars.home = Home("dsh"), Home("claude")
    billing = billing_of(yuan, dollars, prices=Prices())
    bill = billing.bill([yuan, dollars])
    assert (bill.currency, bill.total, bill.shown_total) == ("$", 10, "$10.00 + ¥1.00")
    assert billing.bill([yuan]).totals == bill_of(yuan, prices=Prices()).totals == {"¥": 1}
    by_agent = billing.bills([yuan, dollars], lambda session: session.home.agent)
    assert {name: part.totals for name, part in by_agent.items()} == {
        "claude": {"$": 10},
        "dsh": {"¥": 1},
    }


def test_the_logs_own_cost_serves_only_where_there_is_no_price():
    listed = session_with((0, 1_000_000, 0, 0, 0, 0, "", False, 99.0), model="x/claude-opus-5")
    costs = ((100, 10, 3, 0, 0, 0, "", False, cost) for cost in (0.25, 0.5, None))
    unlisted = session_with(*costs, name="t", model="unlisted")
    bill = bill_of(listed, unlisted, prices=Prices())
    assert (bill.total, bill.unpriced) == (approx(5.75), {"unlisted": 1})
    assert sum(bill.billed_cost) == approx(bill.cost.input)
    assert "unlisted ($0.75)" in report.bill_warnings(bill)[1]
    money = report.bill_json(bill, report.Saving(0, 0, 0))["money"]
    assert money["loggedCostModels"] == {"unlisted": 2}


def test_a_request_can_be_priced_at_another_size():
    session = session_with((0, 1000, 0), model="claude-sonnet-4-5")
    billing, [request] = billing_of(session, prices=Prices()), session.requests
    written = Volume(write_1h=1_000_000)
    assert written.at(billing.rates(session, request)) == approx(6)
    assert written.at(billing.rates(session, request, 200_001)) == approx(12)
    assert billing.rates(session, request._replace(model="unlisted")) is None


def test_an_idle_stretch_does_not_thin_out_a_month():
    session = session_with(*[(0, 1, 0)] * 4)
    for index, day in enumerate((0, 1, 4, 300)):
        session.requests[index] = session.requests[index]._replace(time=day * 86_400)
    assert bill_of(session).per_month(5) == approx(30)


def test_a_table_without_write_rates_says_what_it_assumes():
    prices = Prices({"*": Rates(1, 2, 3)}, "$")
    assert (
        "write_1h" in report.bill_warnings(bill_of(session_with((0, 9, 0, 0, 9)), prices=prices))[0]
    )
    assert not report.bill_warnings(bill_of(session_with((0, 9, 0)), prices=prices))


def test_the_note_that_goes_into_the_audit_names_no_folder(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'date = 2027-01-02\ncurrency = "$"\n[models."*"]\nmiss = 2\n'
    )
    page = tmp_path / "audit.html"
    assert main(["export", "--demo", "--prices", str(tmp_path / "mine.toml"), "-o", str(page)]) == 0
    assert "from mine.toml" in page.read_text(encoding="utf-8")


def test_a_result_costs_what_each_request_really_paid_for_it():
    session = session_with(
        (0, 5000, 0),
        (5000, 1000, 0, 0, 1000),  # The first is written for an hour…
        (6000, 500, 0, 500),  # …and read, while the second is written.
        (5000, 1500, 0, 1500),  # The cache has lost both.
        (6250, 250, 0),  # It has all but half of the second.
    )
    result(session, 1000, 1)
    result(session, 500, 2)
    assert billing_of(session).costs(session).per_token == approx(
        [WRITE_1H + HIT + WRITE_5M + HIT, WRITE_5M + WRITE_5M + (HIT + MISS) / 2]
    )


def test_a_result_that_left_costs_no_more_and_what_followed_it_is_paid_again():
    session = session_with((0, 100, 0), (100, 3000, 0), (100, 2000, 0))
    result(session, 1000, 1, 2)
    result(session, 2000, 1)
    assert billing_of(session).costs(session).per_token == approx([MISS, 2 * MISS])


def test_results_never_cost_more_than_was_billed():
    session = session_with((0, 100, 0), (100, 100, 0))
    result(session, 10_000, 1)
    assert 10_000 * billing_of(session).costs(session).per_token[0] == approx(100 * MISS)


def test_one_more_request_reads_the_prompt_and_writes_a_usual_reply():
    cached, uncached = session_with((0, 900, 2), (900, 100, 4)), session_with((0, 900, 2))
    assert billing_of(cached).costs(cached).one_more_request[1] == approx(1000 * HIT + 3 * OUTPUT)
    assert billing_of(uncached).costs(uncached).one_more_request == approx(
        [900 * MISS + 2 * OUTPUT]
    )


def test_the_first_request_gives_the_prefix_and_a_later_jump_is_unexplained():
    session = session_with((0, 20_050, 0), (20_050, 1200, 0), (21_250, 7000, 0))
    add(session, "prompt", 50, 0)
    add(session, "reasoning", 200, 1)
    result(session, 1000, 1)
    assert bill_of(session).billed == (60_000, 2000, 400, 150, 7000)


@pytest.mark.parametrize(("last", "reasoning"), [(1920, 1800), (1020, 900)])
def test_encrypted_reasoning_counts_until_the_model_drops_it(last, reasoning):
    session = session_with((0, 1000, 920, 0, 0, 900), (1000, 920, 0), (0, last, 0))
    session.requests[1] = session.requests[1]._replace(turn=1)
    add(session, "reply", 20, 1)
    assert bill_of(session).billed == (3000, 0, reasoning, 40, 0)


def test_the_parts_add_up_whatever_is_reported():
    generator = random.Random(7)
    for _ in range(150):
        count = generator.randint(1, 6)
        amounts = [None, 0, 3, 700, 9000]
        session = session_with(*(generator.choices(amounts, k=3) for _ in range(count)))
        for label in generator.choices(["system", "tools", "result", "reasoning", "reply"], k=6):
            first, stop = sorted(generator.choices(range(count + 1), k=2))
            add(session, label, "x" * generator.choice([0, 40, 9000]), first, stop)
        billing = billing_of(session)
        bill = billing.bill([session])
        assert sum(bill.billed) == bill.tokens.input
        assert sum(bill.billed_cost) == approx(bill.cost.input)
        assert min(*bill.billed, *bill.billed_cost, *billing.costs(session).per_token) >= 0


def growing_session(growths):
    session = session_with(
        (0, 1000, 0), *((0, 1000 + sum(growths[: n + 1]), 0) for n in range(len(growths)))
    )
    session.requests = [request._replace(turn=1) for request in session.requests]
    for index in range(len(growths)):
        result(session, 2000, index + 1)
    return session


def test_tokens_are_scaled_by_enough_usage_that_follows_the_text():
    def fit(growths):
        return billing_of(growing_session(growths)).calibrations["deepseek-flash"]

    assert fit([2600] * 4 + [2548] * 3 + [2652] * 3) == (1.3, approx(0.02, abs=0.001), 10)
    assert fit([2600] * 7) == fit([100, 9000, 700, 2000, 30_000] * 3) == (1, None, 0)
    bill = bill_of(growing_session([2600] * 8))
    assert (bill.billed.results, bill.billed.unexplained) == (2600 * 36, 0)
    assert "0.0%" in report.error_note(bill)


def test_tool_definitions_have_their_cost_and_their_calls():
    session = session_with((0, 9000, 0), (9000, 10, 0))
    result(session, 10, 1)
    texts = {"bash": "Run a command. " * 10, "draw": "Draw a picture. " * 100}
    session.tools = [ToolDefinition(name, text_features([text])) for name, text in texts.items()]
    bill = bill_of(session)
    assert [(use.name, use.calls) for use in bill.tools] == [("draw", 0), ("bash", 1)]
    assert bill.tools[0].money == approx(bill.tools[0].tokens * (MISS + HIT))
    assert report.unused_tools_note(bill).endswith(": draw")


def test_a_bill_by_day_by_model_and_within_a_scope():
    session = session_with((1, 0, 0), (20, 0, 0), (300, 0, 0))
    noon = 1_799_064_000
    for index, model in enumerate(["deepseek-a", "deepseek-b", "deepseek-b"]):
        changes = {"time": noon + 86_400 * 5 * index, "model": model}
        session.requests[index] = session.requests[index]._replace(**changes)
    billing = billing_of(session)
    bill = billing.bill([session])
    assert [part.total for part in bill.by_day().values()] == approx([1, 20, 300])
    assert {m: part.total for m, part in bill.by_model().items()} == approx(
        {"deepseek-b": 320, "deepseek-a": 1}
    )
    assert billing.bill([session], Scope(since=noon + 3600)).total == approx(320)
    assert (bill.per_month(10), bill.share(50, already_saved=179)) == approx((30, 0.1))


class Slot(dict):
    def load(self, name):
        return from_bytes(self[name]) if name in self else None

    def save(self, name, value):
        self[name] = to_bytes(value)


def test_cached_figures_equal_fresh_ones_and_follow_prices_and_scales():
    session = growing_session([2600] * 4)
    session.cache = Slot()

    def figures(*others, prices=PRICES):
        billing = billing_of(session, *others, prices=prices)
        bill = billing.bill([session])
        return report.bill_json(bill, report.Saving(0, 0, 0)), billing.costs(session)

    cold, other = figures(), growing_session([2600] * 4)
    other.id = "other"
    assert figures(other)[1] != cold[1] != figures(prices=Prices())[1]
    session.requests = session.entries = None
    assert figures() == cold


@pytest.mark.parametrize(
    ("case", "currency", "input_cost", "total"),
    [
        ("claude-1h-write", "$", 10, 10),
        ("dsh-flash-offpeak", "¥", 1.02, 5.02),
        ("dsh-pro-peak", "¥", 9.3, 36.3),
    ],
)
def test_the_money_cases(shared, capsys, case, currency, input_cost, total):
    assert main(["ledger", "--json", "--home", str(shared / "data/cases" / case)]) == 0
    money = json.loads(capsys.readouterr().out)["money"]
    assert (money["currency"], money["bill"]["input"], money["bill"]["total"]) == (
        currency,
        input_cost,
        total,
    )


def test_the_weights_fit_sessions_that_they_were_not_fitted_on(shared):
    sessions = open_store(shared / "data/claude").sessions
    fits = [fit for fit in billing_of(*sessions).calibrations.values() if fit.steps]
    assert fits
    assert all(abs(fit.scale - 1) < 0.07 and fit.error < 0.04 for fit in fits)


def test_the_team_stores_bill_is_that_of_ccusage(shared, tmp_path):
    with tarfile.open(shared / "data/claude-team.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    home = next(tmp_path.rglob("projects")).parent
    bill = bill_of(*open_store(home).sessions, prices=Prices())
    assert (round(bill.total, 2), sum(bill.billed)) == (808.71, 969_650_632)
