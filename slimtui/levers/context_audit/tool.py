"""The token_audit tool, run for real. Its texts are for the model."""

from collections.abc import Sequence

from slimtui.agents.live_protocol import ToolRun
from slimtui.engines.context import Exchange
from slimtui.engines.settings import Settings
from slimtui.levers.context_audit.rules import ADVICE, advise, pressure


def audit_text(run: ToolRun, exchanges: Sequence[Exchange], options: Settings) -> str:
    total, surface, entries = run.total_tokens, run.message_tokens, run.entries
    limit = options["contextLimitTokens"]
    turns = max((entry.turn or 0 for entry in entries), default=0)
    largest = sorted(entries, key=lambda entry: -entry.tokens)[: options["topOffenders"]]
    calls = {one.call.id: f"{one.origin.tool} {one.call.subject}" for one in exchanges}
    lines = [
        f"Context: {total} of {limit} tokens ({pressure(total, limit)}%), "
        f"{surface} of them in messages. Turns: {turns}.",
        "Largest entries:",
    ]
    for entry in largest:
        name = calls.get(entry.call or "", entry.kind)
        lines.append(f"- {entry.tokens} tokens ({entry.tokens / (surface or 1):.0%}): {name}")
    removed = list(run.compactions) if options["trackCompaction"] else []
    if removed:
        latest = removed[max(0, len(removed) - options["maxCompactionHistory"]) :]
        lines.append(f"Compactions: {len(removed)}. Tokens removed by the latest: {latest}")
    sizes = [entry.tokens for entry in largest]
    compacted = sum(removed) if removed else None
    lines.append("Advice:")
    for code, saving in advise(total, surface, turns, sizes, compacted, limit):
        amount = "" if saving is None else f" (about {saving} tokens)"
        lines.append(f"- {ADVICE[code]}{amount}")
    return "\n".join(lines)
