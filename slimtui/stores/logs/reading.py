"""One pass over a log, or over what has been added to it."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.files import SAMPLE_BYTES, fingerprint, stamp_of
from slimtui.stores.logs.builder import SessionBuilder
from slimtui.stores.logs.lines import LogLines
from slimtui.stores.logs.rows import parse_row as parse_object
from slimtui.stores.logs.values import Row
from slimtui.stores.pack import PackWriter
from slimtui.stores.records import Digest, Stamp

READERS: dict[str, type[SessionBuilder]] = {}
MAX_LEADING_ROWS = 1000
"""A file whose first rows are no agent's is not read further."""


def read_log(
    path: Path, new_pack: Path, before: Digest | None, advance: Callable[[int], None]
) -> Digest:
    """Goes on from `before` if the log has only grown. `advance` is told the offset reached."""
    if not READERS:
        agents = import_module("slimtui.agents").all_agents()
        READERS.update({agent.name: agent.reader() for agent in agents})
    stamp = stamp_of(os.stat(path))
    with path.open("rb") as file:
        if before and not (
            _may_have_grown(before.stamp, stamp)
            and before.agent
            and fingerprint(file, before.stamp[0]) == before.fingerprint
        ):
            before = None
        checksum = fingerprint(file, stamp[0])
        pack = PackWriter(new_pack.with_name(before.pack) if before else new_pack, before)
        rows = _Rows(path, pack, before)
        lines = LogLines(file, stamp[0], before.position if before else (0, 0))
        for batch in lines:
            for line in batch:
                if line and not line.isspace():
                    rows.feed(parse_object(line))
            advance(file.tell())
    if lines.split_frame and rows.reader and rows.reader.agent == "dsh":
        raise SlimtuiError(_("it is corrupt: a complete frame ends in the middle of a line"))
    if not lines.torn and (last := parse_object(lines.rest)) is not None:
        rows.feed(last)
        lines.take_rest()
    unfinished = lines.torn or bool(lines.rest.strip())
    if rows.reader is None and (rows.strangers or unfinished or path.suffix == ".zstd"):
        raise _not_a_log()
    pack.flush()
    reader = rows.reader or READERS["claude"](pack, "")
    return Digest(
        stamp,
        checksum,
        lines.position,
        unfinished,
        reader.agent if rows.reader else "",
        reader.facts,
        reader.gaps,
        reader.seed,
        reader.request_ids,
        reader.time or 0.0,
        reader.has_markers,
        *reader.suspend(),
        pack.path.name,
        pack.chunks,
        pack.count,
    )


def _may_have_grown(old: Stamp, new: Stamp) -> bool:
    """The fingerprint covers only the ends of a large log, so that takes more to be believed."""
    return old[0] <= 2 * SAMPLE_BYTES or (new[0] > old[0] and new[3] == old[3])


class _Rows:
    """Hands rows to the reader that first recognises one."""

    def __init__(self, path: Path, pack: PackWriter, before: Digest | None) -> None:
        self._name = path.name.partition(".jsonl")[0]
        self._pack = pack
        self._leading: list[Row | None] = []
        self.strangers = 0
        self.reader: SessionBuilder | None = None
        if before:
            self.reader = READERS[before.agent](pack, self._name)
            self.reader.resume(before)

    def feed(self, row: Row | None) -> None:
        if self.reader:
            self.reader.feed(row)
            return
        kind = next((kind for kind in READERS.values() if row and kind.recognises(row)), None)
        if kind is None:
            # Claude Code leaves files that hold nothing else.
            self.strangers += not row or row.get("type") != "file-history-snapshot"
            self._leading.append(row)
            if self.strangers > MAX_LEADING_ROWS:
                raise _not_a_log()
            return
        self.reader = kind(self._pack, self._name)
        for each in (row, *self._leading) if kind.agent == "dsh" else (*self._leading, row):
            self.reader.feed(each)


def _not_a_log() -> SlimtuiError:
    return SlimtuiError(_("it does not begin as a dsh, Claude Code or Codex log does"))
