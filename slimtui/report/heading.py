"""Which store a report is of, and under which settings."""

from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.ledger.workspace import Workspace


def heading(workspace: Workspace, settings: Settings | None = None) -> str:
    settings = settings or workspace.settings
    changes = settings.changes(workspace.config.settings(settings.engine))
    words = [f"{key}={spell(value)}" for key, value in changes.items()]
    words += ["intent"] * settings.intent + [f"type={t}" for t in [settings.content_type] if t]
    source = workspace.config.source(settings.engine)
    return " · ".join([workspace.store.label, source, " ".join([settings.engine, *words])])
