"""pi's extension and its settings.json."""

from collections.abc import Mapping
from pathlib import Path

from slimtui.agents.installing import Configuration, Control
from slimtui.agents.installing.json_file import JsonFile
from slimtui.agents.installing.per_model import models_to_change
from slimtui.agents.installing.settings_file import SettingsFile
from slimtui.agents.installing.shim import Shim
from slimtui.agents.live_host import NODE_HOST, RESTORING
from slimtui.agents.pi.settings import windows_in_use
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.logs.values import JsonObject, as_count, as_dict
lazy from slimtui.agents.installing.draft import Draft

_SHIM = Path(__file__).with_name("shim") / "index.js"
_USUAL_RESERVE = 16_384


class PiConfiguration(Configuration):
    agent_name = "pi"

    def __init__(self, home: Path, profile: str | None = None) -> None:
        super().__init__(home, profile)
        self._file = JsonFile(self.home / "settings.json")

    def user_files(self) -> list[SettingsFile]:
        return [self._file]

    @property
    def shim(self) -> Shim:
        folder = self.home / "extensions" / "slimtui"
        return Shim(
            folder, {folder / source.name: source for source in (NODE_HOST, RESTORING, _SHIM)}
        )

    @property
    def controls(self) -> Mapping[str, Control]:
        return {"compactAt": Control(self._compact_at, self._set_compact_at)}

    def _compact_at(self) -> int | None:
        """The highest among the user's models, if any reserve is set."""
        compaction = as_dict(self._file.get(self.seen, "compaction"))
        if not (compaction.get("reserveTokens") or compaction.get("modelOverrides")):
            return None
        thresholds = _thresholds(windows_in_use(self.home, self.seen), compaction)
        # A window may have been known when it was set, with pi on the PATH.
        own = as_count(self.stored.controls.get("compactAt"))
        found = [thresholds[model] or own for model in as_dict(compaction.get("modelOverrides"))]
        return max(filter(None, [*thresholds.values(), *found]), default=None)

    def _set_compact_at(self, draft: Draft, tokens: int) -> None:
        compaction = as_dict(draft.get(self._file, "compaction"))
        if compaction.get("enabled") is False:
            problem = _("compaction is switched off in {file}")
            raise SlimtuiError(problem.format(file=self._file.path))
        windows = windows_in_use(self.home, self.seen)
        kept = as_count(compaction.get("keepRecentTokens")) or 0
        thresholds, models = _thresholds(windows, compaction), self.home / "models.json"
        for model in models_to_change(draft, tokens, thresholds, kept, models):
            keys = "compaction", "modelOverrides", model, "reserveTokens"
            draft.put(self._file, keys, windows[model] - tokens)


def _thresholds(windows: Mapping[str, int], compaction: JsonObject) -> dict[str, int | None]:
    """pi compacts when a reserve is all that is left of a model's window."""

    def reserve(model: str) -> int:
        own = as_dict(as_dict(compaction.get("modelOverrides")).get(model))
        return as_count((compaction | own).get("reserveTokens")) or _USUAL_RESERVE

    return {name: max(size - reserve(name), 0) if size else None for name, size in windows.items()}
