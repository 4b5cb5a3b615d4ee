"""Sessions built by hand, entry by entry, for the context audit and the what-ifs."""

from pathlib import Path
from typing import NamedTuple

from slimtui.bill.billing import Billing
from slimtui.bill.prices import Prices
from slimtui.engines.context import Origin
from slimtui.engines.text.measure import tokens
from slimtui.engines.text_stats import measure_text
from slimtui.stores.model import Call, Entry, EntryKind, Request, Result, Session, Usage

NO_USAGE = Usage(None, None, None)


class Held(NamedTuple):
    text: str

    def load(self):
        return [self.text]


def session_of(count, name="s", model="deepseek-flash"):
    """`count` requests a second apart, each in a turn of its own."""
    requests = [Request(float(n), n + 1, model, NO_USAGE) for n in range(count)]
    return Session(name, Path(name), requests=requests)


def report(session, *usages):
    """Give the first requests these usages: hit, miss, output and any further fields."""
    for index, usage in enumerate(usages):
        session.requests[index] = session.requests[index]._replace(usage=Usage(*usage))


def billing_of(*sessions, prices=None):
    return Billing(sessions, prices or Prices())


def add(session, label, content, first, stop=None):
    """Append an entry with `content`, a text or a number of tokens.

    It has no features, so that its billed tokens are its estimate.
    """
    kinds = {"result": EntryKind.RESULT, "reasoning": EntryKind.REASONING}
    text = Held(content) if isinstance(content, str) else None
    size = tokens(content) if text else content
    stop = len(session.requests) if stop is None else stop
    entry = Entry(kinds.get(label, EntryKind.OTHER), label, size, first, first, stop, text)
    if label == "result" and text:
        name = f"c{len(session.entries)}"
        call = Call(name, "bash", "npm test", Held("{}"), name, None, None)
        entry.result = Result(
            session.id,
            call,
            Origin(),
            None,
            first,
            first - 1,
            text,
            measure_text([content]),
            text,
            size,
        )
        session.results.append(entry.result)
    session.entries.append(entry)
    return entry
