"""Which store a report is of, and under which settings."""

from collections.abc import Iterable

from slimtui.agents import agent_of
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.ledger.workspace import Workspace


def heading(
    workspace: Workspace, settings: Settings | None = None, is_for_others: bool = False
) -> str:
    """For others, it names no folder."""
    settings, store = settings or workspace.settings, workspace.store
    changes = settings.changes(workspace.config.settings(settings.engine))
    source = workspace.config.source(settings.engine)
    named = " ".join([settings.engine, *setting_words(settings, changes, is_for_others)])
    if is_for_others and not store.is_demo:
        return f"{agent_of(store).title} · {named}"
    return " · ".join([store.label, source, named])


def setting_words(
    settings: Settings, shown: Iterable[str], is_for_others: bool = False
) -> list[str]:
    """The `shown` options as `--set` takes them, then any intent and type override."""
    words = [*assignments(settings, shown, is_for_others), *["intent"] * settings.intent]
    return [*words, f"type={settings.content_type}"] if settings.content_type else words


def assignments(settings: Settings, keys: Iterable[str], is_for_others: bool = False) -> list[str]:
    """Others do not get the options that hold text, such as a folder or a command."""
    return [
        f"{key}={spell(settings[key])}"
        for key in keys
        if not is_for_others or isinstance(settings[key], int | float)
    ]
