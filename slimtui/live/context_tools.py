"""The token_audit tool and selective-context, run for real. Their texts are for the model."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from slimtui.agents.live_host import Request
from slimtui.engines.context import Exchange
from slimtui.engines.recovery import usual_note
from slimtui.engines.settings import Settings
from slimtui.ledger import context_rules
from slimtui.recovery.base import Limits
from slimtui.recovery.locations import Location
from slimtui.recovery.writing import SnapshotWriter

_RESULT = "tool/result"


def audit_tool(options: Settings) -> dict[str, Any]:
    return {
        "name": options["toolName"],
        "description": "Report how full the context is, its largest entries, and what to do.",
        "parameters": {"type": "object", "properties": {}},
    }


def audit_text(request: Request, exchanges: Sequence[Exchange], options: Settings) -> str:
    total, surface, entries = request["totalTokens"], request["surfaceTokens"], request["entries"]
    limit = options["contextLimitTokens"]
    turns = max((entry.get("turn") or 0 for entry in entries), default=0)
    largest = sorted(entries, key=lambda entry: -entry["tokens"])[: options["topOffenders"]]
    calls = {one.call.id: f"{one.origin.tool} {one.call.subject}" for one in exchanges}
    lines = [
        f"Context: {total} of {limit} tokens ({context_rules.pressure(total, limit)}%), "
        f"{surface} of them in messages. Turns: {turns}.",
        "Largest entries:",
    ]
    for entry in largest:
        name = calls.get(entry.get("call"), entry["type"])
        lines.append(f"- {entry['tokens']} tokens ({entry['tokens'] / (surface or 1):.0%}): {name}")
    compactions = request["compactions"] if options["trackCompaction"] else []
    removed = [one["removed"] - one["added"] for one in compactions]
    if removed:
        latest = removed[max(0, len(removed) - options["maxCompactionHistory"]) :]
        lines.append(f"Compactions: {len(removed)}. Tokens removed by the latest: {latest}")
    sizes = [entry["tokens"] for entry in largest]
    compacted = sum(removed) if removed else None
    lines.append("Advice:")
    for code, saving in context_rules.advise(total, surface, turns, sizes, compacted, limit):
        amount = "" if saving is None else f" (about {saving} tokens)"
        lines.append(f"- {context_rules.ADVICE[code]}{amount}")
    return "\n".join(lines)


def results_to_drop(
    request: Request, exchanges: Sequence[Exchange], options: Settings
) -> list[tuple[int, Exchange]]:
    """Each with its place in the agent's log. Of results that share an id, none is dropped."""
    entries = [entry for entry in request["entries"] if entry["type"] == _RESULT]
    uses = Counter(entry["call"] for entry in entries)
    by_id = {one.call.id: one for one in exchanges if uses[one.call.id] == 1}
    entries = [entry for entry in entries if entry["call"] in by_id]
    aged = ((by_id[entry["call"]].blocks, request["turn"] - entry["turn"]) for entry in entries)
    chosen = context_rules.results_to_drop(aged, request["surfaceTokens"], options)
    return [(entries[index]["seq"], by_id[entries[index]["call"]]) for index in chosen]


def save_dropped(
    dropped: Exchange, location: Location, session_id: str, settings: Settings
) -> list[str]:
    """Save a result that is about to be dropped, and return each block's recovery note."""
    snapshot_id = location.new_id()
    writer = SnapshotWriter(location, snapshot_id, Limits.of(settings))
    notes = [
        usual_note(location.saved_block(snapshot_id, index, text))
        for index, text in enumerate(dropped.blocks)
    ]
    with writer.removed_on_error():
        for index, text in enumerate(dropped.blocks):
            writer.append(text.encode("utf-8", "surrogatepass"), index)
        # Under the call's own id it would pass for the original of what the log holds.
        facts = {"sessionId": session_id, "callId": f"{dropped.call.id} dropped"}
        writer.finish(facts, [{"note": note} for note in notes])
    return notes
