"""Which store a report is of, and under which settings."""

from collections.abc import Iterable

from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.ledger.workspace import Workspace


def heading(
    workspace: Workspace, settings: Settings | None = None, is_for_others: bool = False
) -> str:
    """`settings` stand in for the leading home's. For others, it names no folder."""
    workspace, store = workspace.with_settings(settings or workspace.settings), workspace.store
    is_unnamed = is_for_others and not store.is_demo
    if len(workspace.homes) == 1 and not is_unnamed:
        source = workspace.config.source(workspace.settings.engine)
        return " · ".join([store.label, source, _engine_words(workspace, is_for_others)])
    named = []
    for each in map(workspace.led_by, workspace.homes):
        has_engine = each.agent.runs_engines or workspace.choices.engine or len(store.homes) == 1
        words = [each.agent.title, *[_engine_words(each, is_for_others)] * bool(has_engine)]
        named.append((": " if len(store.homes) > 1 else " · ").join(words))
    return " · ".join([*[store.label] * (not is_unnamed), *dict.fromkeys(named)])


def _engine_words(workspace: Workspace, is_for_others: bool) -> str:
    settings = workspace.settings
    changes = settings.changes(workspace.configured)
    return " ".join([settings.engine, *setting_words(settings, changes, is_for_others)])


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
