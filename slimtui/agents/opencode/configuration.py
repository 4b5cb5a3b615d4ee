"""OpenCode's plugin and its opencode.json. Both versions take the same."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slimtui.agents.installing import Control, check_range
from slimtui.agents.installing.json_file import JsonFile
from slimtui.agents.installing.per_model import THRESHOLD_RANGE, notes_for_models
from slimtui.agents.installing.settings_file import SettingsFile
from slimtui.agents.installing.shim import Shim
from slimtui.agents.installing.switching import AgentConfiguration
from slimtui.agents.live_host import NODE_HOST
from slimtui.agents.opencode.database import OpenCodeDatabase
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.databases import reading_database
from slimtui.stores.logs.values import as_count, as_row, as_text
lazy from slimtui.agents.installing.draft import Draft

_SHIM = Path(__file__).with_name("shim") / "slimtui.js"
_RESERVE = 32_000
"""The versions' defaults differ, so one is written. It leaves room for the longest reply."""


class OpenCodeConfiguration(AgentConfiguration):
    agent_name = "opencode"

    def __init__(self, home: Path, folder: Path) -> None:
        super().__init__(home)
        self._settings_folder = folder
        self._files = [JsonFile(folder / name) for name in ("opencode.json", "opencode.jsonc")]
        self._file = self._files[self.seen[self._files[1].path] is not None]
        """The second overrides the first."""

    def reload(self) -> OpenCodeConfiguration:
        return OpenCodeConfiguration(self.home, self._settings_folder)

    def user_files(self) -> list[SettingsFile]:
        return [*self._files]

    @property
    def shim(self) -> Shim:
        folder, plugins = self._settings_folder / "slimtui", self._settings_folder / "plugins"
        return Shim(folder, {folder / NODE_HOST.name: NODE_HOST, plugins / _SHIM.name: _SHIM})

    @property
    def controls(self) -> Mapping[str, Control]:
        return {"compactAt": Control(self._compact_at, self._set_compact_at)}

    def _setting(self, *keys: str) -> Any:
        values = (file.get(self.seen, *keys) for file in reversed(self._files))
        return next((value for value in values if value is not None), None)

    def _reserve(self) -> Any:
        return self._setting("compaction", "buffer") or self._setting("compaction", "reserved")

    def _declared_limits(self) -> dict[str, dict[str, Any]]:
        """By `provider/model`."""
        return {
            f"{provider}/{name}": as_row(
                self._setting("provider", provider, "models", name, "limit")
            )
            for file in self._files
            for provider, declared in as_row(file.get(self.seen, "provider")).items()
            for name in as_row(as_row(declared).get("models"))
        }

    def _compact_at(self) -> int | None:
        """The highest among the models that have an input limit of the user's."""
        inputs = [as_count(limit.get("input")) or 0 for limit in self._declared_limits().values()]
        reserve = as_count(self._reserve())
        return max(inputs) - reserve if reserve and max(inputs, default=0) > reserve else None

    def _set_compact_at(self, draft: Draft, tokens: int) -> None:
        """OpenCode compacts when a reserve is all that is left of a model's input limit."""
        check_range("compactAt", tokens, *THRESHOLD_RANGE)
        reserve = self._reserve() or _RESERVE
        if self._setting("compaction", "auto") is False or not as_count(reserve):
            problem = _("compaction is off in {file}, or its buffer is not a number of tokens")
            raise SlimtuiError(problem.format(file=self._file.path))
        limits, is_version_2 = self._limits_in_use()
        unknown = [model for model, limit in limits.items() if not (limit or is_version_2)]
        most = tokens + reserve
        wanted = {
            model: limit | {"input": most}
            for model, limit in limits.items()
            if model not in unknown and limit.get("input", most) >= most
        }
        if not wanted:
            problem = _(
                "OpenCode's threshold is set for each model, and none of yours is known to have "
                "a larger window. Use OpenCode once, or give the model's limit in {file}"
            )
            raise SlimtuiError(problem.format(file=self._file.path))
        if not self._setting("compaction", "buffer"):
            draft.put(self._file, ("compaction", "reserved"), reserve)
        for model, limit in wanted.items():
            provider, _slash, name = model.partition("/")
            for key, value in limit.items():
                draft.put(self._file, ("provider", provider, "models", name, "limit", key), value)
        draft.notes += notes_for_models(unknown)

    def _limits_in_use(self) -> tuple[dict[str, dict[str, int]], bool]:
        """Version 1 does not start unless a model's context and output go with its input."""
        declared, is_version_2 = self._declared_limits(), False
        models = {*declared, as_text(self._setting("model"))} - {""}
        database = OpenCodeDatabase()
        for path in sorted(self.home.glob(database.file_pattern), key=os.path.getmtime):
            with reading_database(database, str(path)) as connection:
                used, is_version_2 = database.latest_models(connection)
            models |= used
        cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        listed = as_row(JsonFile(cache / "opencode" / "models.json").get(self.seen))
        limits = {}
        for model in sorted(models):
            provider, _slash, name = model.partition("/")
            described = as_row(as_row(as_row(listed.get(provider)).get("models")).get(name))
            true_limit = as_row(described.get("limit"))
            known = true_limit | declared.get(model, {})
            sizes = {key: as_count(known.get(key)) or 0 for key in ("context", "output")}
            sizes["input"] = as_count(true_limit.get("input")) or sizes["context"]
            limits[model] = sizes if all(sizes.values()) else {}
        return limits, is_version_2
