"""cordis.patch.yml: the settings that dsh starts its plugins with."""

from slimtui.agents.dsh.cordis.config import load_config

__all__ = ["load_config"]
