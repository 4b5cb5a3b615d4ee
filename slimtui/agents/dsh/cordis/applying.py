"""The plan that gives a plugin's row in cordis.patch.yml other settings."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from slimtui.agents.dsh.cordis.config import Config, list_profiles
from slimtui.agents.dsh.cordis.document import Script
from slimtui.agents.dsh.cordis.layers import (
    PATCH_FILE,
    PLUGINS,
    SLIMMER_PACKAGE,
    SUITE_PACKAGE,
    Entry,
)
from slimtui.agents.dsh.cordis.patch_file import PatchFile
from slimtui.agents.dsh.cordis.render import Renderer
from slimtui.agents.dsh.cordis.splice import Editor
from slimtui.agents.installing.files import encode_like
from slimtui.agents.installing.plans import Change, Edit, Plan
from slimtui.decoding import decode
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _


def plan_change(
    config: Config, settings: Settings, assigned: Collection[str], unset: Collection[str]
) -> Plan:
    name = settings.engine
    plugin, entry = config.plugin(name), config.entries.find(name)
    current, rejected = plugin.over(Settings(name, settings.options.values()))

    def was(key: str) -> str:
        if plugin.is_unknown(key):
            return _("unknown (!!js)")
        if key in current.options and not _overlaps(key, rejected):
            return spell(current[key])
        return Renderer().inline(plugin.config[key]) if key in plugin.config else _("invalid")

    # The command's dotted spelling, typed into the file, is a likely slip; naming the key mends it.
    misspelt = [key for key in (*assigned, *unset) if f'"{key}"' in plugin.nodes]
    values = settings.changes(current)
    for key in assigned:
        if plugin.is_unknown(key) or key in misspelt or _overlaps(key, rejected):
            values[key] = settings[key]
    values = {key: value for key, value in values.items() if key not in unset}
    removed = [key for key in unset if any(_is_under(found, key) for found in plugin.nodes)]
    for key in set(unset).difference(removed, misspelt):
        settings.option(key)
    removed += [f'"{key}"' for key in misspelt]
    changes = [Change(key, was(key), spell(value)) for key, value in values.items()]
    changes += [Change(key, was(key), _("not set")) for key in removed]
    plan = Plan.to_apply(changes, settings, config.warnings)
    try:
        wanted = _whole_config(entry, values, removed)
        plan = plan._replace(snippet=_snippet(entry, name, wanted))
        if entry is None:
            raise _not_installed(config, name)
        for key, error in rejected.items():
            if not _overlaps(key, [*values, *removed]):
                problem = _(
                    "{problem}\nThe plugin would not load with that. "
                    "Mend it too, with slimtui apply --set KEY=VALUE or --unset KEY"
                )
                raise SlimtuiError(problem.format(problem=error))
        if not changes:
            return plan
        edit = _edit(config, entry, wanted)
    except SlimtuiError as error:
        return plan._replace(refusal=str(error))
    plan = plan._replace(notes=(*plan.notes, *_notes(config, entry, edit)))
    return plan.with_edits([edit], config.seen, _("Written to {file}.").format(file=edit.path))


def _is_under(key: str, section: str) -> bool:
    return key == section or key.startswith(f"{section}.")


def _overlaps(key: str, others: Iterable[str]) -> bool:
    return any(_is_under(key, other) or _is_under(other, key) for other in others)


def _whole_config(
    entry: Entry | None, values: Mapping[str, object], removed: list[str]
) -> dict[str, Any]:
    """The one in effect, with the changes: dsh replaces it and never merges."""
    wanted = _section(entry and entry.get("config"), "config")
    for key in removed:
        section, _dot, name = key.partition(".")
        if key.startswith('"') or not name:
            wanted.pop(key.strip('"'), None)
        elif section in wanted:
            wanted[section] = {k: v for k, v in wanted[section].items() if k != name}
    for key, value in values.items():
        section, _dot, name = key.partition(".")
        value = list(value) if isinstance(value, tuple) else value
        wanted[section] = _section(wanted.get(section), section) | {name: value} if name else value
    return wanted


def _section(value: object, name: str) -> dict[str, Any]:
    if isinstance(value, Script):
        problem = _(
            "{key} is one !!js expression, so its other values cannot be kept; edit it by hand"
        )
        raise SlimtuiError(problem.format(key=name))
    return dict(value) if isinstance(value, dict) else {}


def _snippet(entry: Entry | None, plugin: str, wanted: dict[str, Any]) -> str:
    insert = {"insert": [{"id": plugin, "name": PLUGINS[plugin], "config": wanted}]}
    row = {"id": entry.id or plugin, "config": wanted} if entry else insert
    return "\n".join([*Renderer().block([row]), ""])


def _not_installed(config: Config, plugin: str) -> SlimtuiError:
    problem = _(
        "{plugin} is not installed, so nothing is written. `slimtui on --engine {plugin}` "
        "runs the same rules without it. Or install it with "
        "`dsh plugin --profile {profile} add {package}`, then apply again. "
        "If that adds no entry for it, paste the snippet into {file}"
    )
    profile = config.profile or "NAME"
    package = f"path/to/{SLIMMER_PACKAGE}" if SLIMMER_PACKAGE in PLUGINS[plugin] else SUITE_PACKAGE
    file = config.home / "profiles" / profile / PATCH_FILE
    return SlimtuiError(problem.format(plugin=plugin, profile=profile, package=package, file=file))


def _edit(config: Config, entry: Entry, wanted: dict[str, Any]) -> Edit:
    """Of the winning row where that changes nothing else; otherwise an override is added."""
    layer = config.layer_to_edit(entry)
    file, old = PatchFile(layer.path), config.seen[layer.path]
    text = layer.text or file.new_text
    render = Renderer(ascii_only=decode(old or b"", str(file.path)).codec != "utf-8")
    rows = filter(None, (entry.winner("config"), *reversed(entry.rows)))
    ways = [((*row.address, "config"), wanted) for row in rows if row.layer is layer][:1]
    if entry.id and config.entries.by_id.get(entry.id) is entry:
        ways.append(((len(file.rows(text)),), {"id": entry.id, "config": wanted}))
    for address, value in ways:
        try:
            new = Editor(text, file, render).with_value(address, value)
        except SlimtuiError:
            continue
        return Edit(file.path, old, encode_like(old, new, file.path), "apply")
    raise file.not_editable()


def _notes(config: Config, entry: Entry, edit: Edit) -> Iterator[str]:
    if entry.disabled:
        yield _("The plugin's entry is disabled: its settings do nothing until you enable it.")
    if config.profile and edit.path.parent == config.home:
        yield _("This is the home file, which applies to every profile.")
    elif others := [name for name in list_profiles(config.home) if name != config.profile]:
        note = _("This is profile {name}; --profile chooses another: {others}")
        yield note.format(name=config.profile, others=", ".join(others))
