"""context-audit: a tool that tells the model what fills its context. No saving can be predicted."""

from collections.abc import Sequence

from slimtui.engines.options import Option
from slimtui.engines.settings import Settings
from slimtui.i18n import N_
from slimtui.levers.plugin import PluginLever
lazy from slimtui.agents.live_protocol import ToolRun, ToolSpec
lazy from slimtui.engines.context import Exchange
lazy from slimtui.levers.context_audit.rules import ADVICE, advise, pressure

AUDIT = Settings(
    "context-audit",
    (
        Option("contextLimitTokens", 200_000, N_("The size at which pressure is 100%."), minimum=1),
        Option("topOffenders", 8, N_("How many of the largest entries to list.")),
        Option("toolName", "token_audit", N_("The name of the plugin's tool; no effect here.")),
        Option("trackCompaction", True, N_("Report compactions and what they saved.")),
        Option("maxCompactionHistory", 10, N_("How many of the latest compactions to list.")),
    ),
)


class ContextAudit(PluginLever):
    title = N_("Let the model audit its context")
    defaults = AUDIT

    def tool(self, options: Settings) -> ToolSpec:
        description = "Report how full the context is, its largest entries, and what to do."
        return ToolSpec(name=options["toolName"], description=description)

    def run_tool(self, options: Settings, run: ToolRun, exchanges: Sequence[Exchange]) -> str:
        """Its text is for the model."""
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
