"""dsh's settings: the rows of its plugins in cordis.patch.yml."""

from collections.abc import Collection
from pathlib import Path

from slimtui.agents.configuration import Configuration, Plan
from slimtui.agents.configuration.plans import plan_undo
from slimtui.agents.dsh.cordis.config import load_config, readable_profiles
from slimtui.agents.dsh.cordis.layers import PATCH_FILE, PLUGINS
from slimtui.engines.settings import Settings
from slimtui.i18n import _


def load(home: Path | None, profile: str | None = None) -> Configuration:
    return DshConfiguration(home, profile) if home else Configuration()


class DshConfiguration(Configuration):
    home: Path

    def __init__(self, home: Path, profile: str | None) -> None:
        super().__init__(home)
        self.chosen_profile = profile
        self.cordis = load_config(home, profile)
        self.seen = self.cordis.seen
        self.profile, self.profiles = self.cordis.profile, self.cordis.profiles

    @property
    def warnings(self) -> list[str]:
        return self.cordis.warnings

    def settings_over(self, defaults: Settings, lenient: bool = False) -> Settings:
        if defaults.engine not in PLUGINS:
            return defaults
        return self.cordis.plugin(defaults.engine).settings(defaults, lenient)

    def source(self, engine_name: str) -> str:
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
        return engine_name in PLUGINS and self.cordis.plugin(engine_name).is_unknown(key)

    def can_apply(self, engine_name: str) -> bool:
        return engine_name in PLUGINS and self.cordis.plugin(engine_name).installed

    def profiles_to_choose(self, engine_name: str) -> list[str]:
        if self.chosen_profile or engine_name not in PLUGINS:
            return []
        from slimtui.agents.dsh.cordis.rewrite import target_layer

        files = {
            config.profile: target_layer(config, entry).path
            for config in readable_profiles(self.home)
            if (entry := config.entries.find(engine_name)) and not entry.disabled
        }
        return list(filter(None, files)) if len(set(files.values())) > 1 else []

    def with_profile(self, profile: str) -> Configuration:
        return DshConfiguration(self.home, profile)

    def reload(self) -> Configuration:
        return DshConfiguration(self.home, self.chosen_profile)

    def plan_apply(
        self, settings: Settings, assigned: Collection[str] = (), unset: Collection[str] = ()
    ) -> Plan:
        if settings.engine not in PLUGINS:
            refusal = _(
                "slimtui is not on in this agent. To switch it on: slimtui on --engine {engine}"
            )
            return Plan(refusal=refusal.format(engine=settings.engine))
        from slimtui.agents.dsh.cordis.applying import plan_change

        return plan_change(self.cordis, settings, assigned, unset)

    def plan_undo(self) -> Plan:
        configs = [self.cordis] if self.chosen_profile else readable_profiles(self.home)
        paths = {
            layer.path for c in (self.cordis, *configs) for layer in c.layers if not layer.bundle
        }
        return plan_undo(paths, self.seen)
