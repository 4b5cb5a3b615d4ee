"""Audits of small made-up sessions."""

from slimtui.agents.opening import open_store
from slimtui.engines import get_engine
from slimtui.ledger.predictor import Predictor
from tests.stores.dsh_log import DshLog, envelope


def settings(engine="token-slimmer", **values):
    dotted = {key.replace("__", "."): value for key, value in values.items()}
    return get_engine(engine).defaults().with_values(dotted)


def predictor_of(home, *logs):
    for log in logs:
        log.save(home, compressed=False)
    return Predictor(open_store(home))


def chatter(lines=600, **placed):
    """Dull lines, well over any usual budget; `at_300="…"` replaces one."""
    rows = [f"step {'abcdefg'[n % 7]} of the nightly import went as planned" for n in range(lines)]
    for place, text in placed.items():
        rows[int(place.removeprefix("at_"))] = text
    return rows


def source(name, lines=300):
    return [f"{name}_total_{n} = price_of({n}, rate={n % 7})" for n in range(lines)]


def read(log, name, lines):
    return log.step(envelope(f"/srv/shop/{name}", lines), "read", file_path=name)


def edit(log, name, old, new="pass", failed=False):
    return log.step(
        "Edited.", "edit", failed=failed, file_path=name, old_string=old, new_string=new
    )


def write(log, name, lines):
    call_id = log.call("write", {"file_path": name, "content": "\n".join(lines)})
    return log.result(call_id, "Written.")


def prune(log, seq):
    """Cut down an earlier result, as dsh does under pressure."""
    call_id = log.rows[seq + 1]["data"]["message"]["source"]["callId"]
    return log.result(call_id, "[pruned]", surface=log.replacing(seq, seq))


def compact(log, first, last):
    """Put a summary in place of the rows from `first` to `last`."""
    return log.prompt("The work so far.", "compact-checkpoint", log.replacing(first, last))


def fork_of(log, name="fork"):
    fork = DshLog(name, parentSession=log.id, isSeeded=True, createdAt=1_790_000_900_000)
    fork.rows += log.rows[1:]
    fork.event("session/end-seed", {"inherited": True})
    return fork
