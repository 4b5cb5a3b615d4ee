"""The user's files as `on` and `off` rework them, and the questions that `on` asks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from slimtui.agents.installing.files import BackupKind, SeenFiles, encode_like, list_backups
from slimtui.agents.installing.plans import Edit, Question
from slimtui.agents.live_files import LiveSettings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

Remover = Callable[[Path, str, Sequence[str]], str]


class UserFiles:
    """They start as they would be without slimtui, so a second `on` works as the first did."""

    def __init__(
        self,
        home: Path,
        seen: SeenFiles,
        paths: Iterable[Path],
        marks: Mapping[str, Sequence[str]],
        remove: Remover,
    ) -> None:
        self._home = home
        self._seen = seen
        self._edited_since: list[Path] = []
        self._clean = {
            path: self._without_slimtui(path, marks.get(self._name(path), ()), remove)
            for path in paths
        }
        self.now = SeenFiles(self._clean)
        self.marks: dict[str, list[str]] = {}
        """By file, what `put` changed there."""

    @property
    def notes(self) -> Iterator[str]:
        note = _("{file} was edited since slimtui on. Those edits stay, and a backup is kept.")
        return (note.format(file=path) for path in self._edited_since)

    def put(self, path: Path, text: str, mark: str) -> None:
        """`mark` comes back to the agent's `remove_from`."""
        self.now[path] = encode_like(self.now[path], text, path)
        self.marks.setdefault(self._name(path), []).append(mark)

    def edits_to_install(self) -> Iterator[Edit]:
        for path, clean in self._clean.items():
            backup: BackupKind | None = None if self.now[path] == clean else "on"
            yield Edit(path, self._seen[path], self.now[path], backup, backed_up=clean or b"")

    def edits_to_restore(self) -> Iterator[Edit]:
        for path, clean in reversed(self._clean.items()):
            yield Edit(path, self._seen[path], clean, "off" if path in self._edited_since else None)

    def backups_of(self, paths: Iterable[Path]) -> tuple[Path, ...]:
        return tuple(backup.path for backup in list_backups(paths, "on"))

    def _without_slimtui(self, path: Path, marks: Sequence[str], remove: Remover) -> bytes | None:
        data = self._seen[path]
        for backup in list_backups([path], "on"):
            if backup.was_replaced_by(data):
                return backup.content()
        text = self._seen.text(path)
        if text is None or (removed := remove(path, text, marks)) == text:
            return data
        self._edited_since.append(path)
        return encode_like(data, removed, path)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._home).as_posix()


class Installation:
    """One `on`, while it is being worked out."""

    def __init__(
        self,
        files: UserFiles,
        live: LiveSettings,
        earlier_answers: Mapping[str, bool],
        answers: Mapping[str, bool],
    ) -> None:
        self.files = files
        self.live = live
        self.questions: list[Question] = []
        self.notes: list[str] = []
        self._earlier_answers = earlier_answers
        self._answers = answers

    def ask(self, key: str, text: str, default: bool) -> bool:
        return self._ask(key, text, self._earlier_answers.get(key, default))

    def ask_to_disable(self, names: Iterable[str]) -> None:
        """Raises if the answer is no."""
        listed = ", ".join(names)
        offer = _("Disable {names}, which slims results too? slimtui off enables it again.")
        if not self.ask("disable-plugins", offer.format(names=listed), True):
            refusal = _("slimtui never slims a result twice, so it stays off while {names} runs.")
            raise SlimtuiError(refusal.format(names=listed))

    def offer_feature(self, key: str, text: str, name: str) -> None:
        """A feature stays as it is unless the user says otherwise, and it starts off."""
        was_enabled = self.live.is_enabled(name)
        if self._ask(key, text, was_enabled) != was_enabled:
            self.live = self.live.with_enabled(name, not was_enabled)

    def _ask(self, key: str, text: str, default: bool) -> bool:
        answer = bool(self._answers.get(key, default))
        self.questions.append(Question(key, text, answer))
        return answer
