"""cordis.patch.yml: the settings that dsh starts its plugins with. `plan` changes them."""

from slimtui.agents.dsh.cordis.config import Config, PluginConfig, load_config

__all__ = ["Config", "PluginConfig", "load_config"]
