"""`slimtui ledger`: what was spent, and what is worth doing about it."""

from argparse import ArgumentParser, Namespace
from itertools import chain
from operator import itemgetter
from typing import Any

from slimtui.agents import get_agent
from slimtui.bill.billing import usage_bill
from slimtui.bill.money import Bill
from slimtui.bill.prices import Prices, load_prices
from slimtui.commands.common import (
    add_full_argument,
    add_prices_argument,
    add_scope_arguments,
    fits_screen,
    open_workspace,
    print_csv,
    print_json,
    print_tables,
    progress_bar,
    scope_named,
    warn,
)
from slimtui.i18n import _
from slimtui.ledger.scope import Scope
from slimtui.report.bill import spent_line
from slimtui.report.charts import Sentence
from slimtui.report.table import Column, Section, Table
from slimtui.stores.model import Session
lazy from slimtui.ledger.advice import forecast_and_rank
lazy from slimtui.ledger.figures import Group
lazy from slimtui.ledger.forecast import Forecast
lazy from slimtui.ledger.plugin_check import check_plugin
lazy from slimtui.ledger.predictor import Predictor
lazy from slimtui.report.heading import heading
lazy from slimtui.report.ledger.advice import costs_tables
lazy from slimtui.report.ledger.plugin import plugin_json, plugin_parts
lazy from slimtui.report.ledger.summary import (
    agents_sentences,
    answer,
    next_sentences,
    short_answer,
    spending,
)
lazy from slimtui.report.ledger.tables import BREAKDOWNS, Ledger, group_json, json_key
lazy from slimtui.report.next_step import next_step

EXAMPLES = """\
slimtui ledger
slimtui ledger --full --since 2026-12-01
slimtui ledger --engine focus --set maxResultTokens=3000
slimtui ledger --csv --project shop > ledger.csv
slimtui ledger --json --prices my-prices.toml"""
EVENTS_SHOWN = 5
TOP_ROWS = 5
BEST_FEW = 3
"""Of the ranked list, where the screen has no room for it all."""


def add_arguments(parser: ArgumentParser) -> None:
    add_scope_arguments(parser)
    add_full_argument(parser)
    parser.add_argument(
        "--csv", action="store_true", help=_("print the totals and breakdowns as CSV")
    )
    add_prices_argument(parser)


class _FirstLine:
    """What was spent, which is printed as soon as it is known."""

    def __init__(self, prices: Prices, scope: Scope) -> None:
        self._prices, self._scope = prices, scope
        self.is_printed = False

    def print_from_usage(self, sessions: list[Session]) -> None:
        self.print(usage_bill(sessions, self._prices, self._scope))

    def print(self, bill: Bill) -> None:
        self.is_printed = True
        if line := spent_line(bill):
            print(line, flush=True)


def run(args: Namespace) -> int:
    prices = load_prices(args.prices)
    first_line = None if args.json or args.csv else _FirstLine(prices, scope_named(args))
    workspace = open_workspace(args, on_usage=first_line.print_from_usage if first_line else None)
    store = workspace.store
    predictor = Predictor(store, prices=prices, keeps_texts=False)
    if first_line and not first_line.is_printed:
        sessions = filter(workspace.scope.has_session, store.sessions)
        first_line.print(predictor.billing.bill(sessions, workspace.scope))
    if args.csv and not args.json:
        with progress_bar(_("Slimming results")) as progress:
            forecast = predictor.forecast(workspace.settings_by_home, workspace.scope, progress)
        _warn_of(store.losses)
        print_csv(_flat_table(forecast, store.is_demo))
        return 0
    with progress_bar(_("Slimming results")) as progress:
        forecast, rankings = forecast_and_rank(predictor, workspace, progress, args.json)
        hosts = (c for home, c in workspace.configs.items() if get_agent(home.agent).hosts_plugins)
        plugin = check_plugin(predictor, forecast, next(hosts, workspace.config), progress)
    ledger, step = Ledger(forecast), next_step(rankings, workspace)
    if args.json:
        _warn_of(store.losses)
        settings = {"engine": workspace.settings.engine, "settings": workspace.settings.values}
        gaps = [*store.problems, *store.gaps, *ledger.gaps()]
        others = {"plugin": plugin_json(plugin), "gaps": gaps, "next": step.command}
        print_json(ledger.as_json(rankings) | settings | others, workspace)
        return 0
    warnings = [*(store.gaps if args.most is None else store.losses), *ledger.gaps()]
    if plugin.differences and args.most is not None:
        warnings.append(str(plugin_parts(plugin)[0]))
    _warn_of(warnings)
    agents = agents_sentences(forecast)
    opening = [*agents, Sentence(heading(workspace, is_advice=True), "muted")]
    whole: list[Section] = [opening, *chain.from_iterable(map(answer, rankings))]
    if args.most is None:
        details = [*ledger.details(), *costs_tables(rankings), *plugin_parts(plugin, EVENTS_SHOWN)]
        print_tables(*whole, next_sentences(step), *spending(forecast), *details)
        return 0
    closing = next_sentences(step._replace(reason=f"{step.reason} {_('--full shows more.')}"))
    above: list[Section] = [spent_line(forecast.bill), *(f"slimtui: {each}" for each in warnings)]
    for most in range(BEST_FEW, 0, -1):
        if fits_screen([*above, *whole, closing]):
            break
        whole = [agents or opening, *short_answer(rankings, most)]
        # With what each agent spent in view, the lines before it may scroll away.
        above = [] if agents else above
    lists = (table.top(TOP_ROWS) for table in ledger.top_lists(TOP_ROWS) if table.rows)
    extras = chain(spending(forecast), lists, costs_tables(rankings, TOP_ROWS))
    print_tables(*whole, closing, if_room=extras, above=above)
    return 0


def _warn_of(gaps: list[str]) -> None:
    for gap in gaps:
        warn(gap)


def _flat_table(forecast: Forecast, is_demo: bool) -> Table[dict[str, Any]]:
    """A row of totals for each currency and one for each group, under the names of the JSON."""
    rows = []
    groups = [
        ("totals", Group("all", each.totals, "", currency, each.bill.total))
        for currency, each in forecast.by_currency.items()
    ]
    groups += [(json_key(by), g) for by in BREAKDOWNS for g in forecast.groups(by)]
    for breakdown, group in groups:
        figures = group_json(group)
        figures |= {f"recorded.{key}": value for key, value in figures.pop("recorded").items()}
        # Newer columns come last, for those who read by position.
        figures |= {
            key: figures.pop(key, "") for key in ("spent", "currency", "sessions", "requests")
        }
        label = {"demo": "true"} if is_demo else {}
        rows.append({"group": breakdown, "name": group.name} | figures | label)
    return Table("", [Column(key, itemgetter(key)) for key in rows[0]], rows)
