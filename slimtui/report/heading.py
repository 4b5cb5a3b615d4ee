"""Which store a report is of, and under which settings."""

from collections.abc import Iterable

from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.ledger.workspace import Workspace


def heading(workspace: Workspace, settings: Settings | None = None) -> str:
    settings = settings or workspace.settings
    changes = settings.changes(workspace.config.settings(settings.engine))
    source = workspace.config.source(settings.engine)
    named = " ".join([settings.engine, *setting_words(settings, changes)])
    return " · ".join([workspace.store.label, source, named])


def setting_words(settings: Settings, shown: Iterable[str]) -> list[str]:
    """The `shown` options as `--set` takes them, then any intent and type override."""
    words = [f"{key}={spell(settings[key])}" for key in shown]
    words += ["intent"] * settings.intent
    return [*words, f"type={settings.content_type}"] if settings.content_type else words
