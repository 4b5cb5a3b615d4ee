"""Which store a report is of, and under which settings."""

from collections.abc import Iterable

from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.ledger.workspace import Workspace


def heading(workspace: Workspace, is_for_others: bool = False, is_advice: bool = False) -> str:
    """For others, it names no folder. Advice names no engine that cannot run, unless asked to."""
    store, is_alone = workspace.store, len(workspace.homes) == 1
    is_unnamed = is_for_others and not store.is_demo
    named = []
    for each in map(workspace.led_by, workspace.homes):
        is_asked = workspace.choices.engine or each.settings != each.configured
        words = [each.agent.title]
        if each.agent.runs_engines or is_asked or (is_alone and not is_advice):
            words.append(_engine_words(each, is_for_others))
            if is_alone and not is_unnamed:
                words[0] = each.config.source(each.settings.engine)
        named.append((" · " if is_alone else ": ").join(words))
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
