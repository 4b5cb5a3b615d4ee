"""The options of the suite's two plugins that work on a whole context."""

from collections.abc import Mapping

from slimtui.engines.options import Option, Value
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
lazy from slimtui.ledger.workspace import Workspace, assign


class _Ratio(Option):
    """A ratio that may also be exactly 0 or 1."""

    def expected(self) -> str:
        return _("a number from 0 to 1")

    def _convert(self, value: object) -> Value | None:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return value if isinstance(value, int | float) and is_number and 0 <= value <= 1 else None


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
SELECTIVE = Settings(
    "selective-context",
    (
        Option("enabled", False, N_("Whether the plugin drops results; the what-if always does.")),
        Option("pressureThresholdTokens", 150_000, N_("Drop only once the surface is this large.")),
        Option("minTokens", 2000, N_("The smallest result to drop, at 4 characters a token.")),
        Option("minAgeTurns", 3, N_("How many turns old a result must be.")),
        _Ratio("noiseRatioThreshold", 0.95, N_("The share of its lines that must be noise.")),
        Option("maxDropPerStep", 2, N_("How many results one step may drop.")),
    ),
)
DEFAULTS: Mapping[str, Settings] = {AUDIT.engine: AUDIT, SELECTIVE.engine: SELECTIVE}


def row_settings(workspace: Workspace, defaults: Settings) -> Settings:
    """`AUDIT` or `SELECTIVE` as its row of the config and any `--set ROW.KEY=…` leave it."""
    configured = workspace.config.settings_over(defaults)
    return assign(configured, workspace.assignments_for(defaults.engine))
