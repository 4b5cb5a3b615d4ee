"""What-ifs on history, side by side: selective-context and each strategy for reasoning."""

from collections.abc import Sequence

from slimtui.bill.billing import Billing
from slimtui.engines.settings import Settings
from slimtui.ledger.workspace import Workspace
from slimtui.levers.reasoning import STRATEGIES, reasoning_settings
from slimtui.levers.reasoning.strategies import cuts
from slimtui.levers.rewriting import WhatIf
from slimtui.levers.selective_context import SELECTIVE
from slimtui.levers.selective_context.prediction import drops
from slimtui.stores.model import Progress, Session, no_progress


def what_if_settings(workspace: Workspace, current: Settings) -> tuple[Settings, Settings]:
    """The selective-context options, and the settings that have the `reasoning.*` options."""
    return workspace.plugin_settings(SELECTIVE), reasoning_settings(current, workspace.config)


def what_ifs(
    sessions: Sequence[Session],
    selective: Settings,
    slimmer: Settings,
    billing: Billing,
    provider_cached: bool = False,
    progress: Progress = no_progress,
) -> list[WhatIf]:
    found = {name: WhatIf(name, []) for name in (selective.engine, *STRATEGIES)}
    for done, session in enumerate(sessions):
        progress(done, len(sessions))
        found[selective.engine].rewrites.extend(drops(session, selective, billing, provider_cached))
        for strategy, rewrites in cuts(session, slimmer, billing, provider_cached).items():
            found[strategy].rewrites.extend(rewrites)
    return list(found.values())
