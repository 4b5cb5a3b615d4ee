"""context-audit: a tool that tells the model what fills its context. No saving can be predicted."""

from collections.abc import Sequence

from slimtui.engines.options import Option
from slimtui.engines.settings import Settings
from slimtui.i18n import N_
from slimtui.levers.plugin import PluginLever
lazy from slimtui.agents.live_protocol import ToolRun, ToolSpec
lazy from slimtui.engines.context import Exchange
lazy from slimtui.levers.context_audit.tool import audit_text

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
        return audit_text(run, exchanges, options)
