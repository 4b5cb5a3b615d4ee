"""The context audit and the what-ifs on one long session, and on one ten times as long."""

import time

from slimtui.engines import get_engine
from slimtui.ledger.context.timeline import Timeline
from slimtui.levers import all_what_ifs
from slimtui.levers.context_audit import AUDIT
from slimtui.levers.rewriting import try_out
from tests.ledger.histories import add, billing_of, session_of

COMPACTED_EVERY = 200


def long_session(requests):
    session = session_of(requests)
    for index in range(1, requests):
        stop = min(requests, (index // COMPACTED_EVERY + 1) * COMPACTED_EVERY)
        add(session, "reasoning", f"step {index} needs thought\n\n" * (index % 150), index, stop)
        add(session, "reply", 80, index, stop)
        add(session, "result", f"✓ test {index} passes\n" * (index % 600 + 1), index, stop)
    return session


def milliseconds(work):
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def measure(requests):
    session = long_session(requests)
    timeline, billing = Timeline(session), billing_of(session)
    what_ifs = all_what_ifs(get_engine("token-slimmer").defaults(), lambda defaults: defaults)
    steps = range(1, requests, requests // 100)
    return {
        "series": milliseconds(lambda: Timeline(session)),
        "one step": milliseconds(lambda: [timeline.contents(n, AUDIT) for n in steps]) / len(steps),
        "bill": milliseconds(lambda: billing_of(session).bill([session])),
        "what-ifs": milliseconds(lambda: try_out(what_ifs, [session], billing)),
    }


if __name__ == "__main__":
    small, large = measure(2000), measure(20_000)
    print(f"{'entries':10}{6000:>10,}{60_000:>13,}")
    for name in small:
        ratio = large[name] / small[name]
        print(f"{name:10}{small[name]:10.2f} ms{large[name]:10.2f} ms  ×{ratio:.1f}")
