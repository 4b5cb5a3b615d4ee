"""The user's files as `on`, `apply` and `off` rework them, and the questions that `on` asks."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from slimtui.agents.installing.files import (
    BackupKind,
    SeenFiles,
    encode_like,
    is_read_only,
    list_backups,
)
from slimtui.agents.installing.plans import Edit, Question
from slimtui.agents.installing.settings_file import Keys, SettingsFile, WrittenValue
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

SHIM = ""
"""The purpose of the values that the shim needs. Every other purpose is a control's key."""
DISABLE_PLUGINS = "disable-plugins"
"""The key of the question without whose yes no engine runs."""

Written = dict[str, dict[str, list[WrittenValue]]]
"""By purpose, and then by the name of the file."""


class Draft:
    """The files start as they would be without slimtui, so a second run works as the first did."""

    def __init__(self, seen: SeenFiles, files: Mapping[str, SettingsFile], earlier: Written):
        self._seen, self._earlier = seen, earlier
        self._names = {file.path: name for name, file in files.items()}
        self._files = files
        self.edited_since: list[Path] = []
        self.stuck: dict[Path, SlimtuiError] = {}
        """The files that still hold slimtui's values, each with the cause."""
        self._clean = {file.path: self._without_slimtui(name) for name, file in files.items()}
        self.now = SeenFiles(self._clean)
        self.written: Written = {}
        self.purpose = SHIM
        self.notes: list[str] = []
        self.questions: list[Question] = []
        self.answers: Mapping[str, bool] = {}
        self.runs_engine = False

    def get(self, file: SettingsFile, *keys: str) -> Any:
        return file.get(self.now, *keys)

    def put(self, file: SettingsFile, keys: Keys, value: object) -> None:
        """`file` is among the agent's `user_files`."""
        text = self.now.text(file.path)
        text, written = file.put(file.new_text if text is None else text, keys, value)
        try:
            json.dumps(written)
        except TypeError:
            # The record could not hold it, and so it could never be taken back.
            raise file.not_editable() from None
        self.now[file.path] = encode_like(self.now[file.path], text, file.path)
        by_file = self.written.setdefault(self.purpose, {})
        by_file.setdefault(self._names[file.path], []).append(written)

    def put_as_before(self) -> None:
        """The values of this purpose that the user has not changed since."""
        for name, values in self._earlier.get(self.purpose, {}).items():
            if (file := self._files.get(name)) and (text := self._seen.text(file.path)):
                for written in values:
                    if file.holds(text, written):
                        self.put(file, written.keys, written.value)

    def ask(self, key: str, text: str, default: bool) -> bool:
        self.questions.append(Question(key, text, self.answers.get(key, default)))
        return self.questions[-1].answer

    def ask_to_disable(self, names: Iterable[str]) -> None:
        """Raises if the answer is no."""
        listed = ", ".join(names)
        offer = _("Disable {names}, which slims results too? slimtui off enables it again.")
        if not self.ask(DISABLE_PLUGINS, offer.format(names=listed), True):
            refusal = _("{names} stays on, so no engine runs: slimtui never slims a result twice.")
            raise SlimtuiError(refusal.format(names=listed))

    def leave_read_only_files(self) -> None:
        """So that `off` can do all the rest."""
        for path, clean in self._clean.items():
            if clean != self._seen[path] and is_read_only(path):
                self.stuck[path] = SlimtuiError(_("{file} is read-only").format(file=path))
                self.now[path] = self._clean[path] = self._seen[path]
        self.edited_since = [path for path in self.edited_since if path not in self.stuck]

    def edits(self) -> Iterator[Edit]:
        """Each leaves a backup of the user's own text, for `off` or because it was edited."""
        for path, clean in self._clean.items():
            if self.now[path] != clean:
                yield Edit(path, self._seen[path], self.now[path], "on", backed_up=(clean,))
            else:
                backup: BackupKind | None = "off" if path in self.edited_since else None
                yield Edit(path, self._seen[path], clean, backup)

    def outdated_backups(self) -> Sequence[Path]:
        """Once the edits are made: all but the one that `off` would use, or else the newest."""
        outdated = []
        for path, clean in self._clean.items():
            backups = list_backups([path], "on")
            backups.sort(key=lambda backup: not backup.was_replaced_by(self._seen[path]))
            keeps_one = path in self.stuck or clean != self.now[path] == self._seen[path]
            outdated += [backup.path for backup in backups[keeps_one:]]
        return outdated

    def _without_slimtui(self, name: str) -> bytes | None:
        file = self._files[name]
        data = self._seen[file.path]
        for backup in list_backups([file.path], "on"):
            if backup.was_replaced_by(data):
                return backup.content()
        values = [one for by_file in self._earlier.values() for one in by_file.get(name, ())]
        try:
            text = self._seen.text(file.path)
            if text is None or (restored := file.take_back(text, values)) == text:
                return data
            data = encode_like(data, restored, file.path)
            self.edited_since.append(file.path)
        except SlimtuiError as error:
            if values:
                self.stuck[file.path] = error
        return data
