"""The plan that gives a plugin's row in cordis.patch.yml other settings."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from slimtui.agents.dsh.cordis.config import Config, PluginConfig
from slimtui.agents.dsh.cordis.document import Script
from slimtui.agents.dsh.cordis.layers import PATCH_FILE, PLUGINS, SLIMMER_PACKAGE, SUITE_PACKAGE
from slimtui.agents.dsh.cordis.render import Renderer
from slimtui.agents.dsh.cordis.rewrite import rewrite, target_layer
from slimtui.agents.installing.files import encode_like
from slimtui.agents.installing.plans import Change, Edit, Plan
from slimtui.decoding import decode
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _


def plan_change(
    config: Config, settings: Settings, assigned: Collection[str] = (), unset: Collection[str] = ()
) -> Plan:
    plugin = config.plugin(settings.engine)
    current = plugin.settings(Settings(settings.engine, settings.options.values()), lenient=True)
    values = settings.changes(current)
    # The command's dotted spelling, typed into the file, is a likely slip; naming the key mends it.
    misspelt = [key for key in (*assigned, *unset) if f'"{key}"' in plugin.lines]
    for key in assigned:
        if plugin.is_unknown(key) or key in misspelt or _is_rejected(plugin, current, key):
            values[key] = settings[key]
    values = {key: value for key, value in values.items() if key not in unset}
    removed = [key for key in unset if any(_is_under(name, key) for name in plugin.lines)]
    for key in set(unset).difference(removed, misspelt):
        settings.option(key)
    removed += [f'"{key}"' for key in misspelt]
    changes = [Change(key, _was(plugin, current, key), spell(values[key])) for key in values]
    changes += [Change(key, _was(plugin, current, key), _("not set")) for key in removed]
    plan = Plan.to_apply(changes, _notes(config, settings))
    try:
        wanted = _wanted(config, settings.engine, values, removed)
        plan = plan._replace(snippet=_snippet(config, settings.engine, wanted))
        _check_installed(config, settings.engine)
        _check_accepted(plugin, current, [*values, *removed])
        return _with_edit(plan, config, settings.engine, wanted) if changes else plan
    except SlimtuiError as error:
        return plan._replace(refusal=str(error))


def _is_under(key: str, section: str) -> bool:
    return key == section or key.startswith(f"{section}.")


def _is_rejected(plugin: PluginConfig, defaults: Settings, key: str) -> bool:
    """Whether the config holds something at `key`, or in place of its section, that is refused."""
    lines = {k: n for k, n in plugin.lines.items() if _is_under(k, key) or _is_under(key, k)}
    try:
        replace(plugin, lines=lines).settings(defaults)
    except SlimtuiError:
        return True
    return False


def _was(plugin: PluginConfig, current: Settings, key: str) -> str:
    if plugin.is_unknown(key):
        return _("unknown (!!js)")
    if key not in current.options or _is_rejected(plugin, current, key):
        return Renderer().inline(plugin.config[key]) if key in plugin.config else _("invalid")
    return spell(current[key])


def _wanted(
    config: Config, plugin: str, values: Mapping[str, object], removed: list[str]
) -> dict[str, Any]:
    """The whole `config` in effect, with the changes: dsh replaces it and never merges."""
    entry = config.entries.find(plugin)
    wanted = _section(entry.get("config") if entry else None, "config")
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
        raise SlimtuiError(
            _(
                "{key} is one !!js expression, so its other values cannot be kept; edit it by hand"
            ).format(key=name)
        )
    return dict(value) if isinstance(value, dict) else {}


def _snippet(config: Config, plugin: str, wanted: dict[str, Any]) -> str:
    entry = config.entries.find(plugin)
    row: dict[str, Any] = {"id": entry.id if entry and entry.id else plugin}
    if entry is None:
        row = {"insert": [row | {"name": PLUGINS[plugin], "config": wanted}]}
    else:
        row["config"] = wanted
    return "\n".join([*Renderer().block([row]), ""])


def _check_installed(config: Config, plugin: str) -> None:
    if not config.plugin(plugin).installed:
        profile = config.profile or "NAME"
        package = (
            f"path/to/{SLIMMER_PACKAGE}" if SLIMMER_PACKAGE in PLUGINS[plugin] else SUITE_PACKAGE
        )
        raise SlimtuiError(
            _(
                "{plugin} is not installed, so nothing is written. `slimtui on --engine {plugin}` "
                "runs the same rules without it. Or install it with "
                "`dsh plugin --profile {profile} add {package}`, then apply again. "
                "If that adds no entry for it, paste the snippet into {file}"
            ).format(
                plugin=plugin,
                profile=profile,
                package=package,
                file=config.home / "profiles" / profile / PATCH_FILE,
            )
        )


def _check_accepted(plugin: PluginConfig, current: Settings, replaced: list[str]) -> None:
    """New values are checked already, but one that stays may be what the plugin rejects."""
    staying = {
        name: line
        for name, line in plugin.lines.items()
        if not any(_is_under(name, key) or _is_under(key, name) for key in replaced)
    }
    try:
        replace(plugin, lines=staying).settings(current)
    except SlimtuiError as error:
        raise SlimtuiError(
            _(
                "{problem}\nThe plugin would not load with that. "
                "Mend it too, with slimtui apply --set KEY=VALUE or --unset KEY"
            ).format(problem=error)
        ) from None


def _with_edit(plan: Plan, config: Config, plugin: str, wanted: dict[str, Any]) -> Plan:
    entry = config.entries.find(plugin)
    assert entry is not None
    path = target_layer(config, entry).path
    old = decode(config.seen[path] or b"", str(path))
    text = rewrite(config, plugin, wanted, Renderer(ascii_only=old.codec != "utf-8"))
    notes = list(plan.notes)
    if config.profiles and path.parent == config.home:
        notes.append(_("This is the home file, which applies to every profile."))
    elif others := [name for name in config.profiles if name != config.profile]:
        note = _("This is profile {name}; --profile chooses another: {others}")
        notes.append(note.format(name=config.profile, others=", ".join(others)))
    if old.codec.startswith(("utf-16", "utf-32")):
        notes.append(_("The file keeps its encoding, but dsh reads only UTF-8: save it as that."))
    edit = Edit(path, config.seen[path], encode_like(config.seen[path], text, path), "apply")
    outcome = _("Written to {file}.").format(file=path)
    return plan._replace(notes=tuple(notes)).with_edits([edit], config.seen, outcome)


def _notes(config: Config, settings: Settings) -> Iterator[str]:
    yield from config.warnings
    if config.plugin(settings.engine).disabled:
        yield _("The plugin's entry is disabled: its settings do nothing until you enable it.")
    if settings.intent or settings.content_type:
        yield _("Intent and the type override are not plugin options, and are not written.")
