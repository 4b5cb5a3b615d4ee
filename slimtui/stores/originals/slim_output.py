"""Finding what the `slim` command printed among the other text of a logged result."""

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from slimtui.engines.base import TextStats
from slimtui.recovery.locations import command_location
from slimtui.recovery.snapshots import read_served
from slimtui.stores.originals.checking import CheckedSnapshot

_NOTE = r"slim --restore ([0-9a-f-]{36})(?: --store (.+?))? --(?:lines|offset) FIRST"
_SAVING_COMMAND = r"\bslim(?:\.exe)?[\"']?(?: [^\n;|]{0,400}?)? --(?: |save-original)"


class Replacement(NamedTuple):
    """Characters of a logged block that would not be there without `slim`."""

    block: int
    start: int
    stop: int
    is_escaped: bool
    """Whether they are inside a JSON string, as when a script prints a command's result."""
    snapshot: CheckedSnapshot | None
    """What would stand there; None for `slim`'s own notice."""


@dataclass(frozen=True)
class RestoredText:
    """The `Text` that the call would have given without `slim`."""

    replacements: tuple[Replacement, ...]
    text_stats: TextStats
    load_logged: Callable[[], list[str]] = field(compare=False, repr=False)

    @property
    def paths(self) -> list[str]:
        snapshots = (each.snapshot for each in self.replacements if each.snapshot)
        return [path for snapshot in snapshots for path in snapshot.paths]

    def load(self) -> list[str]:
        return restore(self.load_logged(), self.replacements)


def restore(logged: list[str], replacements: Sequence[Replacement]) -> list[str]:
    blocks = list(logged)
    for block, start, stop, is_escaped, snapshot in reversed(replacements):
        text = "\n".join(snapshot.load()).rstrip() if snapshot else ""
        text = _escaped(text) if is_escaped else text
        blocks[block] = blocks[block][:start] + text + blocks[block][stop:]
    return blocks


def named_folders(notes: Sequence[str | None]) -> list[str]:
    """The folders of the snapshots that these notes say to restore."""
    matches = (re.search(_NOTE, note) for note in notes if note)
    return [os.path.join(_store_named(match[2]), match[1]) for match in matches if match]


def runs_slim(command: str) -> bool:
    """Whether the command line starts a `slim` that saves a snapshot."""
    return re.search(_SAVING_COMMAND, command) is not None


def find_replacements(
    blocks: Sequence[str], snapshots: Sequence[CheckedSnapshot]
) -> list[Replacement] | None:
    """In order. None if some output is not there whole: the host or a pipe may have cut it."""
    found: list[Replacement] = []
    for snapshot in snapshots:
        snapshot_id = os.path.basename(snapshot.folder)
        spans = [
            Replacement(index, *span, snapshot)
            for index, block in enumerate(blocks)
            if snapshot_id in block and (span := _span_of_output(block, snapshot, snapshot_id))
        ]
        if not spans:
            return None
        notices = (
            Replacement(index, *notice.span(), False, None)
            for index, block in enumerate(blocks)
            if (notice := _notice(block, snapshot_id))
        )
        found += [spans[0], *notices]
    found.sort(key=lambda each: (each.block, each.start, each.stop))
    overlap = any(a.block == b.block and a.stop > b.start for a, b in pairwise(found))
    return None if overlap else found


def _store_named(quoted: str | None) -> str:
    if quoted is None:
        return command_location().store
    if quoted.startswith("'"):
        try:
            return shlex.split(quoted)[0]
        except ValueError:
            return quoted
    return quoted.strip('"')


def _span_of_output(
    block: str, snapshot: CheckedSnapshot, snapshot_id: str
) -> tuple[int, int, bool] | None:
    served = read_served(Path(snapshot.folder))
    if served is None:
        return _guessed_span(block, snapshot, snapshot_id)
    # Hosts trim a result's ends, and a terminal or PowerShell changes its line ends.
    plain = served.strip().replace("\r\n", "\n")
    for text in (served.rstrip(), served.strip(), plain, plain.replace("\n", "\r\n")):
        for is_escaped, form in ((False, text), (True, _escaped(text))):
            if form and (start := block.find(form)) >= 0:
                return start, start + len(form), is_escaped
    return None


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _guessed_span(
    block: str, snapshot: CheckedSnapshot, snapshot_id: str
) -> tuple[int, int, bool] | None:
    """Version 0.1 kept no copy of its output: it runs from the original's first line, or else from
    the first marker, to `slim`'s notice."""
    note = block.find(f"slim --restore {snapshot_id}")
    if note < 0:
        return None
    start = block.rfind("\n", 0, note) + 1
    if "\\n" in block[start:note]:
        return None
    first_line = snapshot.load()[0].partition("\n")[0]
    if first_line and (opening := f"\n{block}".rfind(f"\n{first_line}\n", 0, start + 1)) >= 0:
        start = opening
    notice = _notice(block, snapshot_id)
    stop = notice.start() if notice and notice.start() > note else len(block)
    return start, len(block[:stop].rstrip()), False


def _notice(block: str, snapshot_id: str) -> re.Match[str] | None:
    """With the line break before it. It may stand on a line of its own, or in a JSON string."""
    words = rf"slim: [^\n⟪«]{{0,2000}}?{snapshot_id}"
    return re.search(rf"(?:\r?\n|\A){words}[^\r\n]*", block) or re.search(
        rf'(?:\\r)?\\n{words}(?:[^"\\]|\\[^rn])*+', block
    )
