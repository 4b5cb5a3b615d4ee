"""Codex's settings in config.toml. No engine can run inside it."""

from collections.abc import Mapping
from pathlib import Path

from slimtui.agents.installing import Configuration, Control, check_range
from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.settings_file import Keys, SettingsFile
from slimtui.agents.installing.toml_file import TomlFile
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft

_LIMIT = "model_auto_compact_token_limit"
_LIMITS = (40_000, 784_800)
"""Below, little is left beside what a compaction keeps. Above is 90% of the largest window."""
_USUAL_LIMIT = 244_800


class CodexConfiguration(Configuration):
    agent_name = "codex"

    def __init__(self, home: Path, profile: str | None = None) -> None:
        super().__init__(home, profile)
        self._file = TomlFile(self.home / "config.toml")
        self.engine_refusal = _(
            "Codex cannot replace a tool's result on its current models, so no engine can run "
            "inside it. It can compact earlier, with slimtui on --set compactAt=TOKENS"
        )

    def user_files(self) -> list[SettingsFile]:
        return [self._file]

    @property
    def controls(self) -> Mapping[str, Control]:
        return {"compactAt": Control(self._compact_at, self._set_compact_at)}

    def _compact_at(self) -> int | None:
        limit = self._file.get(self.seen, *self._keys(self.seen))
        return limit if type(limit) is int and limit > 0 else None

    def _set_compact_at(self, draft: Draft, tokens: int) -> None:
        check_range("compactAt", tokens, *_LIMITS)
        if tokens > _USUAL_LIMIT:
            note = _("Codex compacts at 90% of the model's window at the latest, often {tokens:,}.")
            draft.notes.append(note.format(tokens=_USUAL_LIMIT))
        draft.put(self._file, self._keys(draft.now), tokens)

    def _keys(self, files: SeenFiles) -> Keys:
        """A limit in the profile that is in use overrides the one at the top."""
        in_profile = ("profiles", str(self._file.get(files, "profile")), _LIMIT)
        return (_LIMIT,) if self._file.get(files, *in_profile) is None else in_profile
