"""Audits of small made-up sessions."""

from slimtui.agents.opening import open_store
from slimtui.engines import get_engine
from slimtui.ledger.auditor import Auditor


def settings(engine="token-slimmer", **values):
    dotted = {key.replace("__", "."): value for key, value in values.items()}
    return get_engine(engine).defaults().with_values(dotted)


def auditor_of(home, *logs):
    for log in logs:
        log.save(home)
    return Auditor(open_store(home))


def chatter(lines=600, **placed):
    """Dull lines, well over any usual budget; `at_300="…"` replaces one."""
    rows = [f"step {'abcdefg'[n % 7]} of the nightly import went as planned" for n in range(lines)]
    for place, text in placed.items():
        rows[int(place.removeprefix("at_"))] = text
    return rows
