"""pi's extension and its settings.json."""

from collections.abc import Mapping
from pathlib import Path

from slimtui.agents.installing import Control, check_range
from slimtui.agents.installing.json_file import JsonFile
from slimtui.agents.installing.per_model import THRESHOLD_RANGE, notes_for_models
from slimtui.agents.installing.settings_file import SettingsFile
from slimtui.agents.installing.shim import Shim
from slimtui.agents.installing.switching import AgentConfiguration
from slimtui.agents.live_host import NODE_HOST
from slimtui.agents.pi.settings import USUAL_RESERVE, models_in_use, window_of
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.logs.values import as_count, as_row
lazy from slimtui.agents.installing.draft import Draft

_SHIM = Path(__file__).with_name("shim") / "index.js"
_OVERRIDES = ("compaction", "modelOverrides")


class PiConfiguration(AgentConfiguration):
    agent_name = "pi"

    def __init__(self, home: Path, profile: str | None = None) -> None:
        super().__init__(home, profile)
        self._file = JsonFile(self.home / "settings.json")

    def user_files(self) -> list[SettingsFile]:
        return [self._file]

    @property
    def shim(self) -> Shim:
        folder = self.home / "extensions" / "slimtui"
        return Shim(folder, {folder / source.name: source for source in (NODE_HOST, _SHIM)})

    @property
    def controls(self) -> Mapping[str, Control]:
        return {"compactAt": Control(self._compact_at, self._set_compact_at)}

    def _compact_at(self) -> int | None:
        """The highest among the models that have a reserve of their own."""
        thresholds = [
            window - reserve
            for model, values in as_row(self._file.get(self.seen, *_OVERRIDES)).items()
            if (reserve := as_count(as_row(values).get("reserveTokens")))
            and (window := window_of(model, self.home, self.seen))
        ]
        return max(thresholds, default=None)

    def _set_compact_at(self, draft: Draft, tokens: int) -> None:
        """pi compacts when a reserve is all that is left of a model's window."""
        check_range("compactAt", tokens, *THRESHOLD_RANGE)
        if draft.get(self._file, "compaction", "enabled") is False:
            problem = _("compaction.enabled is false in {file}, so pi would not compact")
            raise SlimtuiError(problem.format(file=self._file.path))
        models = sorted(models_in_use(self.home, self.seen))
        windows = {model: window_of(model, self.home, self.seen) for model in models}
        reserves = {model: size - tokens for model, size in windows.items() if size}
        if not reserves:
            problem = _(
                "pi's threshold is set for each model, from its window, and none is known. "
                "Use pi once and put it on the PATH, or give contextWindow in {file}"
            )
            raise SlimtuiError(problem.format(file=self.home / "models.json"))
        if max(reserves.values()) <= USUAL_RESERVE:
            raise SlimtuiError(_("pi compacts earlier than that with each of your models"))
        for model, reserve in reserves.items():
            if reserve > USUAL_RESERVE:
                draft.put(self._file, (*_OVERRIDES, model, "reserveTokens"), reserve)
        draft.notes += notes_for_models([model for model in models if model not in reserves])
