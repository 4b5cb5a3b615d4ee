"""A change to an agent's files: worked out first, shown, and then written whole or not at all."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
lazy import difflib

from slimtui.agents.installing.files import (
    BackupKind,
    SeenFiles,
    backup_path,
    is_read_only,
    list_backups,
    read_bytes,
    stray_files,
)
from slimtui.agents.live_files import FOLDER
from slimtui.atomic import write_atomically
from slimtui.decoding import decode_text
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SECRET = re.compile(
    r"""((?:key|token|secret|password|headers|authorization)["']?[ \t]*[:=][ \t]*)"""
    r"""("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,}]+)""",
    re.IGNORECASE,
)
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DEMO = Path(__file__).resolve().parents[2] / "demo"


class Change(NamedTuple):
    """One option's value before and after, as text."""

    key: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.key}: {self.old} → {self.new}"


class Question(NamedTuple):
    """A choice that `on` leaves to the user. To change the answer, ask for a new plan."""

    key: str
    text: str
    answer: bool = False
    """The one that this plan follows: the one given, else the default."""


class Edit(NamedTuple):
    path: Path
    old: bytes | None
    new: bytes | None
    """None removes the file."""
    backup: BackupKind | None = None
    is_shown: bool = True
    """False for slimtui's own files, which are left out of the diff."""
    backed_up: tuple[bytes | None, ...] = ()
    """What the backup holds, if not `old`."""

    @property
    def action(self) -> str:
        return "create" if self.old is None else "remove" if self.new is None else "change"

    def describe(self) -> str:
        actions = {
            "create": _("create {file}"),
            "change": _("change {file}"),
            "remove": _("remove {file}"),
        }
        return actions[self.action].format(file=self.path)

    def check_unchanged(self) -> None:
        if read_bytes(self.path) != self.old:
            raise _changed_meanwhile()

    def diff(self) -> str:
        name = str(self.path)
        old, new = (
            [line.rstrip("\r\n") for line in _LINE.findall(decode_text(data or b"", name))]
            for data in (self.old, self.new)
        )
        lines = difflib.unified_diff(old, new, name, name, lineterm="")
        # The lines around a change can hold an API key, and a diff may reach a model.
        return "".join(_SECRET.sub(r"\1…", line) + "\n" for line in lines)


class Plan(NamedTuple):
    """Making one writes nothing."""

    changes: tuple[Change, ...] = ()
    questions: tuple[Question, ...] = ()
    edits: tuple[Edit, ...] = ()
    """In the order of writing, which leaves the agent working if it is cut short."""
    notes: tuple[str, ...] = ()
    """What the user should know before saying yes."""
    refusal: str = ""
    """Why nothing can be written; empty if it can, or if nothing needs to be."""
    snippet: str = ""
    """Text that gives the same settings, for pasting by hand."""
    outcome: str = ""
    """A sentence to show once it is written, or at once if nothing needs to be."""
    unfinished: str = ""
    """What it cannot do, and why. The rest is written all the same."""
    leftovers: tuple[Path, ...] = ()
    """Backups, records and empty folders of slimtui's that go once it is written."""
    seen: SeenFiles | None = None
    """The files that it was worked out from."""

    @classmethod
    def to_apply(
        cls, changes: Iterable[Change], settings: Settings | None, notes: Iterable[str] = ()
    ) -> Plan:
        notes = list(notes)
        if settings and (settings.intent or settings.content_type):
            notes.append(
                _("Intent and the type override are not plugin options, and are not written.")
            )
        outcome = _("Nothing to change: the config already has these settings.")
        return cls(tuple(changes), notes=tuple(notes), outcome=outcome)

    @property
    def can_write(self) -> bool:
        return bool(self.edits) and not self.refusal

    @property
    def problem(self) -> str:
        return self.refusal or self.unfinished

    def describe_files(self) -> list[str]:
        """The user's one by one, and slimtui's own by their folders."""
        lines = [edit.describe() for edit in self.edits if edit.is_shown]
        if own := sorted({_own_folder(edit.path) for edit in self.edits if not edit.is_shown}):
            lines.append(_("slimtui's own files: {folders}").format(folders=", ".join(own)))
        return lines

    @property
    def diff(self) -> str:
        """Unified, with LF line ends."""
        return "".join(edit.diff() for edit in self.edits if edit.is_shown)

    def with_edits(self, edits: Iterable[Edit], seen: SeenFiles, outcome: str) -> Plan:
        """With those of `edits` that change something, or the reason why one cannot be made."""
        edits = tuple(edit for edit in edits if edit.old != edit.new)
        outcome = outcome if edits else self.outcome
        note = _("{file} stays UTF-16, but the agent may read only UTF-8: save it as that.")
        wide = (edit.path for edit in edits if (edit.new or b"").startswith(_UTF_16_MARKS))
        plan = self._replace(notes=(*self.notes, *(note.format(file=path) for path in wide)))
        return plan._replace(edits=edits, seen=seen, outcome=outcome, refusal=_refusal(edits))

    def write(self, time: datetime | None = None) -> list[Path]:
        """Carry it out, and return its backups. After a failure every file is as before."""
        if not self.can_write:
            raise SlimtuiError(self.refusal or _("there is nothing to change"))
        if self.seen is not None and self.seen.have_changed():
            raise _changed_meanwhile()
        if refusal := _refusal(self.edits):
            raise SlimtuiError(refusal)
        backups: list[Path] = []
        done: list[Edit] = []
        time = time or datetime.now(UTC)
        new_folders = {f for edit in self.edits for f in edit.path.parents if not f.exists()}
        try:
            for edit in self.edits:
                if edit.backup:
                    saved = (*edit.backed_up, edit.old)[0]
                    backups.append(backup_path(edit.path, saved, edit.new, edit.backup, time))
                    _put(backups[-1], saved or b"", edit.path)
                _put(edit.path, edit.new, edit.path, edit.check_unchanged)
                done.append(edit)
        except (OSError, SlimtuiError) as error:
            with suppress(OSError):
                for written in reversed(done):
                    _put(written.path, written.old, written.path)
                _discard([*backups, *sorted(new_folders, reverse=True)])
            if isinstance(error, SlimtuiError):
                raise
            problem, cause = _("cannot write {file}: {cause}. It is unchanged"), error.strerror
            raise SlimtuiError(problem.format(file=edit.path, cause=cause or error)) from None
        self.tidy()
        return backups

    def tidy(self) -> None:
        """Remove the leftovers, which a killed run may have left where nothing needs writing."""
        _discard(self.leftovers)


def plan_undo(paths: Sequence[Path], seen: SeenFiles) -> Plan:
    """What it takes to undo the latest apply to any of these files."""
    strays = list(stray_files(paths))
    if not (backups := [one for one in list_backups(paths, "apply") if one.path not in strays]):
        return Plan(refusal=_("there is no apply to undo"))
    path, now = backups[0].of, seen[backups[0].of]
    for backup in backups:
        if backup.of == path and backup.was_replaced_by(now):
            plan = Plan(leftovers=(backup.path, *strays))
            outcome = _("Restored {file}.").format(file=path)
            return plan.with_edits([Edit(path, now, backup.content())], seen, outcome)
    refusal = _(
        "{file} was edited after the last apply, and undo would lose that edit. "
        "The text from before the apply is in {backup}"
    )
    return Plan(refusal=refusal.format(file=path, backup=backups[0].path))


def _own_folder(path: Path) -> str:
    """The nearest one that has slimtui's name; without any, the file."""
    return str(next((folder for folder in path.parents[:2] if folder.name == FOLDER), path))


def _changed_meanwhile() -> SlimtuiError:
    return SlimtuiError(_("the config changed after the diff was made; nothing was written"))


def _put(
    path: Path, data: bytes | None, like: Path, last_check: Callable[[], None] | None = None
) -> None:
    target = Path(os.path.realpath(path))
    if data is None:
        target.unlink()
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, data, like=like, last_check=last_check)


def _discard(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()


def _refusal(edits: Iterable[Edit]) -> str:
    for edit in edits:
        if edit.path.resolve().is_relative_to(_DEMO):
            return _("This is the demo store, which is never written. Name yours with --home")
        if is_read_only(edit.path):
            return _("{file} is read-only, so nothing is written").format(file=edit.path)
    return ""
