"""dsh's settings: its plugins' rows in cordis.patch.yml, slimtui's own among them."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from slimtui.agents.dsh import compact_at
from slimtui.agents.dsh.cordis.config import Config, list_profiles, load_config, readable_profiles
from slimtui.agents.dsh.cordis.layers import LIVE_ID, PATCH_FILE, PLUGINS, Entry
from slimtui.agents.dsh.cordis.patch_file import INSERT, PatchFile
from slimtui.agents.installing import Configuration, Control, ControlValues, Plan, Question
from slimtui.agents.installing.agent_home import other_slimmers_problem
from slimtui.agents.installing.settings_file import SettingsFile, WrittenValue
from slimtui.agents.installing.shim import OwnFiles, Shim
from slimtui.agents.live_files import PROTOCOL
from slimtui.agents.live_host import NODE_HOST
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
lazy from slimtui.agents.dsh.cordis.applying import plan_change
lazy from slimtui.agents.installing.draft import Draft

_SHIM = Path(__file__).with_name("shim") / "shim.mjs"
_FEATURES = {
    "context-audit": Question(
        "token-audit",
        N_("Give the agent a token_audit tool, which tells it what fills its context?"),
    ),
    "selective-context": Question(
        "selective-context",
        N_(
            "Drop old results that hold only noise once the context is large (selective-context)? "
            "Each drop breaks the provider's cache."
        ),
    ),
}


def load(home: Path | None, profile: str | None = None) -> Configuration:
    return DshConfiguration(home, profile) if home else Configuration()


class DshConfiguration(Configuration):
    agent_name = "dsh"
    features = _FEATURES

    def __init__(self, home: Path, profile: str | None) -> None:
        super().__init__(home, profile)
        self.cordis = load_config(self.home, profile)
        self.seen = self.cordis.seen
        self._is_mounted = self.cordis.runs(LIVE_ID)
        self.profile, self.profiles = self.cordis.profile, list_profiles(self.home)

    @property
    def is_on(self) -> bool:
        return self._is_mounted

    @property
    def is_for_every_session(self) -> bool:
        return self._profiles_to_mount() == [None]

    @property
    def shim(self) -> Shim:
        # Without a version beside the shim, every request of dsh 0.1 fails.
        package = {"name": LIVE_ID, "version": f"{PROTOCOL}.0.0", "private": True}
        files: OwnFiles = {
            self.folder / "package.json": package,
            self.folder / NODE_HOST.name: NODE_HOST,
            self.folder / _SHIM.name: _SHIM,
        }
        return Shim(self.folder, files)

    @property
    def controls(self) -> Mapping[str, Control]:
        return {"compactAt": compact_at.control(self.cordis, self.chosen_profile)}

    @property
    def warnings(self) -> list[str]:
        return [*super().warnings, *self.cordis.warnings]

    def plugin_settings(self, defaults: Settings, lenient: bool) -> Settings:
        if defaults.engine not in PLUGINS:
            return defaults
        settings, rejected = self.cordis.plugin(defaults.engine).over(defaults)
        if rejected and not lenient:
            raise next(iter(rejected.values()))
        return settings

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
        is_plugin = engine_name in PLUGINS and self.cordis.plugin(engine_name).installed
        return is_plugin or super().can_apply(engine_name)

    def profiles_to_choose(self, engine_name: str) -> list[str]:
        if self.chosen_profile or not self._goes_to_plugin(engine_name):
            return []
        files = {
            config.profile: config.layer_to_edit(entry).path
            for config in readable_profiles(self.home)
            if (entry := config.entries.find(engine_name)) and not entry.disabled
        }
        return list(filter(None, files)) if len(set(files.values())) > 1 else []

    def plan_apply(
        self,
        settings: Settings | None,
        assigned: Collection[str] = (),
        unset: Collection[str] = (),
        controls: ControlValues = frozendict(),
    ) -> Plan:
        if not (settings and self._goes_to_plugin(settings.engine)):
            return super().plan_apply(settings, assigned, unset, controls)
        plan = plan_change(self.cordis, settings, assigned, unset)
        if controls and plan.changes:
            refusal = _("apply changes one plugin at a time, not {names}")
            return Plan(refusal=refusal.format(names=" + ".join([settings.engine, *controls])))
        return super().plan_apply(None, controls=controls) if controls else plan

    def files_to_undo(self) -> list[Path]:
        profiles = [self.chosen_profile] if self.chosen_profile else self.profiles
        return [self.settings_file, *map(self._patch_file, (*profiles, None))]

    def user_files(self) -> list[SettingsFile]:
        return [PatchFile(self._patch_file(profile)) for profile in (*self.profiles, None)]

    def add_shim_to(self, draft: Draft) -> None:
        mounts = self._profiles_to_mount()
        if draft.runs_engine:
            self._disable_slimmers(draft, mounts)
        for path in map(self._patch_file, mounts):
            draft.put(PatchFile(path), (INSERT, LIVE_ID), self.shim.entry.as_uri())
        if mounts == [None] and len(self.profiles) > 1:
            draft.notes.append(_("This is for every profile; --profile chooses just one."))

    def upgrade_mark(self, mark: str) -> WrittenValue | None:
        return None if mark == LIVE_ID else WrittenValue((mark, "disabled"), True)

    def agent_problems(self) -> Iterator[str]:
        configs = [self.cordis] if self.chosen_profile else readable_profiles(self.home)
        mounted = (config for config in (self.cordis, *configs) if config.runs(LIVE_ID))
        names = {e.id or e.name for c in mounted for e in c.entries.running_slimmers()}
        if names and self.live_engine:
            yield other_slimmers_problem(names)

    def _disable_slimmers(self, draft: Draft, mounts: list[str | None]) -> None:
        if others := self._running_slimmers(draft, mounts):
            draft.ask_to_disable(dict.fromkeys(entry.id or entry.name for entry in others.values()))
        for path, entry_id in others:
            draft.put(PatchFile(path), (entry_id, "disabled"), True)
        for (path, _id), entry in self._running_slimmers(draft, mounts).items():
            refusal = _("No row can disable {name}. Give its entry an id of its own, or disable it")
            raise SlimtuiError(f"{path}: {refusal.format(name=entry.name)}")

    def _goes_to_plugin(self, name: str) -> bool:
        """Whether `apply` changes a plugin's row, and not the live settings."""
        if not self.is_on or name not in PLUGINS:
            return name in PLUGINS
        is_live = self.live_engine if name in ENGINE_NAMES else self.has_live_settings(name)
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
        if self.chosen_profile:
            mounted.add(self.chosen_profile)
        return [None] if None in mounted or not mounted else sorted(mounted, key=str)

    def _running_slimmers(
        self, draft: Draft, mounts: list[str | None]
    ) -> dict[tuple[Path, str], Entry]:
        """By the file in which a row can disable each, and its id."""
        profiles = readable_profiles(self.home, assumed=draft.now)
        configs = [config for config in profiles if None in mounts or config.profile in mounts]
        found = {}
        for config in (*configs, Config(self.home, None, draft.now)):
            for entry in config.entries.running_slimmers():
                rows = (entry.insert, entry.winner("disabled"))
                is_at_home = any(row and row.layer is config.layers[-1] for row in rows)
                found[self._patch_file(None if is_at_home else config.profile), entry.id] = entry
        return found
