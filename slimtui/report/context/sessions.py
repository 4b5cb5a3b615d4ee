"""The sessions of a store side by side: which grew largest, compacted most and cost most."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from slimtui.bill.billing import Billing
from slimtui.bill.money import Bill
from slimtui.i18n import _
from slimtui.report.bill import cost_column
from slimtui.report.charts import Sentence
from slimtui.report.paths import from_project
from slimtui.report.table import Column, Table
from slimtui.report.words import count, moment, plain, short_id
from slimtui.stores.model import Session


class SessionRow(NamedTuple):
    session: Session
    peak: int
    peak_step: int
    compactions: int
    bill: Bill

    @property
    def sent(self) -> int:
        return round(self.bill.tokens.input - self.bill.side.tokens.input)


ORDERS: dict[str, Callable[[SessionRow], tuple[float, ...]]] = {
    "peak": lambda row: (row.peak, row.compactions),
    "compactions": lambda row: (row.compactions, row.peak),
    "cost": lambda row: (row.bill.total or 0, row.bill.tokens.input),
    "started": lambda row: (row.session.started or 0,),
}


def session_rows(
    sessions: Sequence[Session], billing: Billing, order: str = "peak"
) -> list[SessionRow]:
    """The sessions that have a request, by one of `ORDERS`, falling. Cached figures suffice."""
    rows = [
        SessionRow(session, usage.peak, usage.peak_step, usage.compactions, billing.bill([session]))
        for session in sessions
        for usage in [billing.usages[session.id]]
        if usage.peak_step
    ]
    return sorted(rows, key=ORDERS[order], reverse=True)


def sessions_table(rows: Sequence[SessionRow]) -> Table[SessionRow]:
    agents = {row.session.home.agent for row in rows}
    columns: list[Column[SessionRow]] = [
        Column(_("session"), lambda row: short_id(row.session.id)),
        *[Column[SessionRow](_("agent"), lambda row: row.session.home.agent)] * (len(agents) > 1),
        Column(_("title"), lambda row: session_title(row.session), stretch=True),
        Column(_("started"), lambda row: moment(row.session.started), optional=True),
        Column(_("requests"), lambda row: row.session.request_count, count, optional=True),
        Column(_("peak tokens"), lambda row: row.peak, count),
        Column(
            _("compactions"),
            lambda row: row.compactions,
            count,
            tone=lambda row: "warning" if row.compactions else "muted",
        ),
        cost_column(lambda row: row.bill),
    ]
    return Table(_("Sessions"), columns, rows)


def session_title(session: Session) -> str:
    return from_project(session.title, session.project)


def overview(rows: Sequence[SessionRow]) -> list[Sentence]:
    """Which session blew up."""
    largest, compacted, dearest = (
        max(rows, key=ORDERS[k]) for k in ("peak", "compactions", "cost")
    )
    compacted_count = sum(row.compactions > 0 for row in rows)

    def say(message: str, row: SessionRow) -> Sentence:
        return Sentence(
            message.format(
                id=plain(short_id(row.session.id)),
                tokens=count(row.peak),
                money=row.bill.money(row.bill.total),
                sessions=count(compacted_count),
                all=count(len(rows)),
            ),
            "strong",
        )

    if len(rows) == 1:
        return [say(_("The only session, {id}, grew to {tokens} tokens."), largest)]
    found = [say(_("Session {id} grew largest, to {tokens} tokens."), largest)]
    if compacted_count:
        one = _("Only session {id} had to be compacted.")
        many = _("{sessions} of {all} sessions had to be compacted, {id} most often.")
        found.append(say(one if compacted_count == 1 else many, compacted))
    if dearest.bill.total:
        found.append(say(_("Session {id} cost most: {money}."), dearest))
    return found


def session_json(row: SessionRow) -> dict[str, Any]:
    session, bill = row.session, row.bill
    currency, cost = bill.in_own_currency
    return {
        "session": session.id,
        "agent": session.home.agent,
        "title": session.title,
        "started": moment(session.started),
        "requests": session.request_count,
        "sentTokens": row.sent,
        "peakTokens": row.peak,
        "peakStep": row.peak_step,
        "compactions": row.compactions,
        "cost": None if cost is None else round(cost, 6),
        "currency": currency,
    }
