"""dsh's settings: its plugins' rows in cordis.patch.yml, slimtui's own among them."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from slimtui.agents.dsh.cordis.config import Config, load_config, readable_profiles
from slimtui.agents.dsh.cordis.layers import LIVE_ID, PATCH_FILE, PLUGINS, Entry, Reader
from slimtui.agents.installing import Configuration, Plan
from slimtui.agents.installing.edits import Installation, UserFiles
from slimtui.agents.installing.live import LiveConfiguration
from slimtui.agents.installing.plans import plan_undo
from slimtui.agents.live_files import PROTOCOL, encode_json
from slimtui.agents.live_host import NODE_HOST
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
lazy from slimtui.agents.dsh.cordis.applying import plan_change
lazy from slimtui.agents.dsh.cordis.mounting import disabling_row, live_row, with_row, without_rows
lazy from slimtui.agents.dsh.cordis.rewrite import target_layer

_SHIM = Path(__file__).with_name("shim") / "shim.mjs"
_FEATURES = {
    "context-audit": (
        "token-audit",
        N_("Give the agent a token_audit tool, which tells it what fills its context?"),
    ),
    "selective-context": (
        "selective-context",
        N_(
            "Drop old results that hold only noise once the context is large (selective-context)? "
            "Each drop breaks the provider's cache."
        ),
    ),
}
"""The key and the text of the question that offers each."""


def load(home: Path | None, profile: str | None = None) -> Configuration:
    return DshConfiguration(home, profile) if home else Configuration()


class DshConfiguration(LiveConfiguration):
    agent_name = "dsh"
    features = tuple(_FEATURES)

    def __init__(self, home: Path, profile: str | None) -> None:
        super().__init__(home)
        self._chosen_profile = profile
        self.cordis = load_config(self.home, profile)
        self.seen = self.cordis.seen
        self.profile, self.profiles = self.cordis.profile, self.cordis.profiles

    @property
    def is_on(self) -> bool:
        return self.cordis.runs(LIVE_ID)

    @property
    def is_for_every_session(self) -> bool:
        return self._profiles_to_mount() == [None]

    @property
    def shim_folder(self) -> Path:
        return self.folder

    @property
    def warnings(self) -> list[str]:
        return [*super().warnings, *self.cordis.warnings]

    def plugin_settings(self, defaults: Settings, lenient: bool) -> Settings:
        if defaults.engine not in PLUGINS:
            return defaults
        return self.cordis.plugin(defaults.engine).settings(defaults, lenient)

    def source(self, engine_name: str) -> str:
        if self.has_live_settings(engine_name):
            return super().source(engine_name)
        plugin = self.cordis.plugin(engine_name)
        if engine_name not in PLUGINS or not (plugin.installed or self.profile):
            return _("defaults")
        if not plugin.installed:
            return _("defaults (plugin not in profile {name})").format(name=self.profile)
        if plugin.source == self.home / PATCH_FILE:
            parts = [_("home {file}").format(file=PATCH_FILE)]
        else:
            parts = [_("profile {name}").format(name=self.profile)]
        if plugin.disabled:
            parts.append(_("plugin disabled"))
        if plugin.unknown:
            parts.append(_("unknown (!!js): {keys}").format(keys=", ".join(plugin.unknown)))
        return " · ".join(parts)

    def is_unknown(self, engine_name: str, key: str) -> bool:
        is_plugins = engine_name in PLUGINS and not self.has_live_settings(engine_name)
        return is_plugins and self.cordis.plugin(engine_name).is_unknown(key)

    def can_apply(self, engine_name: str) -> bool:
        return self.is_on or (engine_name in PLUGINS and self.cordis.plugin(engine_name).installed)

    def profiles_to_choose(self, engine_name: str) -> list[str]:
        if self._chosen_profile or not self._goes_to_plugin(engine_name):
            return []
        files = {
            config.profile: target_layer(config, entry).path
            for config in readable_profiles(self.home)
            if (entry := config.entries.find(engine_name)) and not entry.disabled
        }
        return list(filter(None, files)) if len(set(files.values())) > 1 else []

    def with_profile(self, profile: str) -> Configuration:
        return DshConfiguration(self.home, profile)

    def reload(self) -> Configuration:
        return DshConfiguration(self.home, self._chosen_profile)

    def plan_apply(
        self, settings: Settings, assigned: Collection[str] = (), unset: Collection[str] = ()
    ) -> Plan:
        if not self._goes_to_plugin(settings.engine):
            return super().plan_apply(settings, assigned, unset)
        return plan_change(self.cordis, settings, assigned, unset)

    def plan_undo(self) -> Plan:
        chosen = [layer.path for layer in self.cordis.layers if not layer.bundle]
        patches = chosen if self._chosen_profile else self.user_files()
        return plan_undo([self.settings_file, *patches], self.seen)

    def shim_files(self) -> dict[Path, bytes]:
        # Without a version beside the shim, every request of dsh 0.1 fails.
        package = {"name": LIVE_ID, "version": f"{PROTOCOL}.0.0", "private": True}
        return {
            self.folder / "package.json": encode_json(package),
            self.folder / NODE_HOST.name: NODE_HOST.read_bytes(),
            self.folder / _SHIM.name: _SHIM.read_bytes(),
        }

    def user_files(self) -> list[Path]:
        return [self._patch_file(profile) for profile in (*self.profiles, None)]

    def add_to(self, installation: Installation) -> None:
        files = installation.files
        mounts = self._profiles_to_mount()
        if others := self._running_slimmers(files, mounts):
            installation.ask_to_disable(
                dict.fromkeys(entry.id or entry.name for entry in others.values())
            )
        for path, entry_id in others:
            files.put(path, with_row(path, files.now.text(path), disabling_row(entry_id)), entry_id)
        for (path, _id), entry in self._running_slimmers(files, mounts).items():
            refusal = _("No row can disable {name}. Give its entry an id of its own, or disable it")
            raise SlimtuiError(f"{path}: {refusal.format(name=entry.name)}")
        for path in map(self._patch_file, mounts):
            row = live_row(self.folder / _SHIM.name)
            files.put(path, with_row(path, files.now.text(path), row), LIVE_ID)
        for name, (key, offer) in _FEATURES.items():
            installation.offer_feature(key, _(offer), name)
        if mounts == [None] and len(self.profiles) > 1:
            installation.notes.append(_("This is for every profile; --profile chooses just one."))

    def remove_from(self, path: Path, text: str, marks: Sequence[str]) -> str:
        return without_rows(path, text, [mark for mark in marks if mark != LIVE_ID])

    def agent_problems(self) -> Iterator[str]:
        configs = [self.cordis] if self._chosen_profile else readable_profiles(self.home)
        mounted = (config for config in (self.cordis, *configs) if config.runs(LIVE_ID))
        if names := {e.id or e.name for c in mounted for e in c.entries.running_slimmers()}:
            yield self.other_slimmers_problem(sorted(names))

    def _goes_to_plugin(self, name: str) -> bool:
        """Whether `apply` changes a plugin's row, and not the live settings."""
        if not self.is_on or name not in PLUGINS:
            return name in PLUGINS
        is_live = name in ENGINE_NAMES or self.has_live_settings(name)
        return not is_live and self.cordis.runs(name)

    def _patch_file(self, profile: str | None) -> Path:
        return (self.home / "profiles" / profile if profile else self.home) / PATCH_FILE

    def _profiles_to_mount(self) -> list[str | None]:
        """None is the home file. Where it is mounted already, it stays."""
        mounted = {
            config.profile if entry.insert.layer.path != self._patch_file(None) else None
            for config in (self.cordis, *readable_profiles(self.home, [LIVE_ID]))
            if (entry := config.entries.find(LIVE_ID)) and entry.insert
        }
        if self._chosen_profile:
            mounted.add(self._chosen_profile)
        return [None] if None in mounted or not mounted else sorted(mounted, key=str)

    def _running_slimmers(
        self, files: UserFiles, mounts: list[str | None]
    ) -> dict[tuple[Path, str], Entry]:
        """By the file in which a row can disable each, and its id."""
        home_file = self._patch_file(None)
        configs = [
            c
            for c in readable_profiles(self.home, assumed=files.now)
            if None in mounts or c.profile in mounts
        ]
        configs.append(
            Config(self.home, None, (), Reader(self.home, files.now).layers(None), files.now)
        )
        found = {}
        for config in configs:
            for entry in config.entries.running_slimmers():
                rows = (entry.insert, entry.winner("disabled"))
                is_at_home = any(row and row.layer.path == home_file for row in rows)
                found[home_file if is_at_home else self._patch_file(config.profile), entry.id] = (
                    entry
                )
        return found
