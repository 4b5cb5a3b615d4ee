"""cordis.patch.yml: the settings that dsh starts its plugins with."""
