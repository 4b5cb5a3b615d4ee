"""Applying settings: work out the change, show it, then write it or take it back."""

import difflib
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.configuration.files import read_bytes
from slimtui.agents.dsh.cordis import files
from slimtui.agents.dsh.cordis.config import Config, PluginConfig
from slimtui.agents.dsh.cordis.document import Script
from slimtui.agents.dsh.cordis.layers import (
    PATCH_FILE,
    PLUGINS,
    SLIMMER_PACKAGE,
    SUITE_PACKAGE,
)
from slimtui.agents.dsh.cordis.render import Renderer
from slimtui.agents.dsh.cordis.rewrite import rewrite, target_layer
from slimtui.agents.homes import DEMO
from slimtui.decoding import decode, decode_text
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Change(NamedTuple):
    """One option's value before and after, as text."""

    key: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Plan:
    config: Config
    snippet: str = ""
    """YAML that gives the same settings, for pasting by hand."""
    changes: tuple[Change, ...] = ()
    refusal: str = ""
    """Why nothing can be written; empty if it can, or if nothing needs to be."""
    notes: tuple[str, ...] = ()
    """What the user should know before saying yes."""
    path: Path | None = None
    diff: str = ""
    """Unified, with LF line ends; empty if the file stays as it is."""
    content: bytes | None = None
    """The file's new bytes; None, in an undo, removes a file that apply had made."""
    restores: Path | None = None
    """The backup, if this is an undo."""

    @property
    def can_write(self) -> bool:
        return bool(self.diff) and not self.refusal


def plan_change(
    config: Config, settings: Settings, assigned: Collection[str] = (), unset: Collection[str] = ()
) -> Plan:
    """What it takes for the plugin to run with `settings`. Nothing is written.

    The `assigned` keys replace even a `!!js` or rejected value; `unset` ones leave the config.
    """
    if settings.engine not in PLUGINS:
        refusal = _(
            "{engine} is slimtui's own engine, and dsh has no plugin to configure for it. "
            "An agent gets it by running its commands as: slim -- COMMAND"
        )
        return Plan(config, refusal=refusal.format(engine=settings.engine))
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
    plan = Plan(config, changes=tuple(changes), notes=tuple(_notes(config, settings)))
    try:
        wanted = _wanted(config, settings.engine, values, removed)
        plan = replace(plan, snippet=_snippet(config, settings.engine, wanted))
        _check_installed(config, settings.engine)
        _check_accepted(plugin, current, [*values, *removed])
        return _with_edit(plan, settings.engine, wanted) if changes else plan
    except SlimtuiError as error:
        return replace(plan, refusal=str(error))


def plan_undo(config: Config) -> Plan:
    """What it takes to undo the latest apply to this profile's file or the home file."""
    own = [layer.path for layer in config.layers if not layer.bundle]
    for backup in files.list_backups(own):
        saved, now = read_bytes(backup.path) or None, config.seen[backup.of]
        if files.digest(now) == backup.digest:
            return _with_content(Plan(config, restores=backup.path), backup.of, saved)
        # A backup equal to the file is left from a write that never happened.
        if saved != now:
            refusal = _(
                "{file} was edited after the last apply, and undo would lose that edit. "
                "The text from before the apply is in {backup}"
            )
            return Plan(config, refusal=refusal.format(file=backup.of, backup=backup.path))
    return Plan(config, refusal=_("there is no apply to undo"))


def write(plan: Plan) -> Path | None:
    """Carry out a plan, and return the backup that it left. On any failure the file stays whole."""
    if plan.path is None or not plan.can_write:
        raise SlimtuiError(plan.refusal or _("there is nothing to change"))
    path, target = plan.path, Path(os.path.realpath(plan.path))

    def check() -> None:
        if plan.config.changed_on_disk():
            raise SlimtuiError(_("the config changed after the diff was made; nothing was written"))
        if refusal := _why_unwritable(path):
            raise SlimtuiError(refusal)

    check()
    backup = None if plan.restores else files.backup_path(path, plan.content)
    try:
        if backup:
            files.replace_file(backup, plan.config.seen[path] or b"", target)
        if plan.content is None:
            target.unlink()
        else:
            files.replace_file(target, plan.content, target, check)
    except (OSError, SlimtuiError) as error:
        _discard(backup)
        if isinstance(error, SlimtuiError):
            raise
        raise SlimtuiError(
            _("cannot write {file}: {cause}. It is unchanged").format(
                file=path, cause=error.strerror or error
            )
        ) from None
    _discard(plan.restores)
    return backup


def undo(config: Config) -> None:
    """Take back the latest apply at once. `config` may be the one from before it."""
    write(plan_undo(config.reload()))


def _discard(path: Path | None) -> None:
    if path:
        with suppress(OSError):
            path.unlink()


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
    if config.home is None:
        raise SlimtuiError(
            _(
                "Only dsh has a cordis.patch.yml: Claude Code, Codex and plain files have none. "
                "The snippet is for a dsh profile; other agents can run commands as: "
                "slim -- COMMAND"
            )
        )
    if not config.plugin(plugin).installed:
        profile = config.profile or "NAME"
        package = f"path/to/{SLIMMER_PACKAGE}" if plugin == "token-slimmer" else SUITE_PACKAGE
        raise SlimtuiError(
            _(
                "{plugin} is not installed, so nothing is written. Install it with "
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


def _with_edit(plan: Plan, plugin: str, wanted: dict[str, Any]) -> Plan:
    config = plan.config
    entry = config.entries.find(plugin)
    assert entry is not None
    path = target_layer(config, entry).path
    old = decode(config.seen[path] or b"", str(path))
    text = rewrite(config, plugin, wanted, Renderer(ascii_only=old.codec != "utf-8"))
    content = old.encode(text)
    if old.encode(old.text) != (config.seen[path] or b"") or decode_text(content, "") != text:
        raise SlimtuiError(
            _("{file} would not keep its bytes; save it as UTF-8 and try again").format(file=path)
        )
    notes = list(plan.notes)
    if config.profiles and path.parent == config.home:
        notes.append(_("This is the home file, which applies to every profile."))
    elif others := [name for name in config.profiles if name != config.profile]:
        note = _("This is profile {name}; --profile chooses another: {others}")
        notes.append(note.format(name=config.profile, others=", ".join(others)))
    if old.codec.startswith(("utf-16", "utf-32")):
        notes.append(_("The file keeps its encoding, but dsh reads only UTF-8: save it as that."))
    return _with_content(replace(plan, notes=tuple(notes)), path, content)


def _with_content(plan: Plan, path: Path, content: bytes | None) -> Plan:
    name = str(path)
    old, new = (decode_text(data or b"", name) for data in (plan.config.seen[path], content))
    lines = difflib.unified_diff(_lines(old), _lines(new), name, name, lineterm="")
    diff = "".join(f"{line}\n" for line in lines)
    return replace(plan, path=path, content=content, diff=diff, refusal=_why_unwritable(path))


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in _LINE.findall(text)]


def _why_unwritable(path: Path) -> str:
    if path.resolve().is_relative_to(DEMO):
        return _("This is the demo store, which is never written. Name yours with --home")
    if files.is_read_only(path):
        return _("{file} is read-only, so nothing is written").format(file=path)
    return ""


def _notes(config: Config, settings: Settings) -> Iterator[str]:
    yield from config.warnings
    if config.plugin(settings.engine).disabled:
        yield _("The plugin's entry is disabled: its settings do nothing until you enable it.")
    if settings.intent or settings.content_type:
        yield _("Intent and the type override are not plugin options, and are not written.")
