"""`slim --restore`: a snapshot's text, or the part of it that a marker names."""

from pathlib import Path

from slimtui.commands.slim.arguments import Arguments
from slimtui.commands.slim.streams import notify
from slimtui.engines.text.envelope import has_read_envelope
from slimtui.engines.text.plain import line_number
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.locations import command_location
from slimtui.recovery.snapshots import SnapshotFile, find_snapshot


def restore(args: Arguments) -> bytes:
    snapshot = find_snapshot(Path(command_location(args.store).store), args.restore)
    if snapshot.problem:
        raise SlimtuiError(snapshot.problem)
    files = [file for file in snapshot.files if args.block in (None, file.block_index)]
    is_part = (args.offset, args.limit, args.chars) != (None, None, None)
    if not files or (is_part and len(files) > 1):
        message = _("give --block with one of this snapshot's text blocks: {blocks}")
        indexes = ", ".join(str(file.block_index) for file in snapshot.files)
        raise SlimtuiError(message.format(blocks=indexes))
    if snapshot.is_unfinished:
        notify(_("this is the output so far: the command still runs, or was killed"))
    if not is_part:
        return b"\n".join([snapshot.read(file) for file in files])
    text = _lines(files[0], snapshot.read(files[0]), args.offset, args.limit)
    if args.chars:
        if args.chars.start > len(text):
            raise SlimtuiError(_("there are only {count} characters").format(count=len(text)))
        text = text[args.chars.start - 1 : args.chars.stop - 1]
    return text.encode(errors="surrogateescape")


def _lines(file: SnapshotFile, data: bytes, offset: int | None, limit: int | None) -> str:
    """Whole lines, each with its line end, so that neighbouring ranges join up exactly."""
    text = file.text(data, "surrogateescape")
    lines = text.split(file.line_end)
    if offset is None:
        start = 0
    elif has_read_envelope(text) if file.numbered is None else file.numbered:
        starts = (index for index, line in enumerate(lines) if line_number(line) == offset)
        start = next(starts, len(lines))
    else:
        start = offset - 1
    if start >= len(lines):
        raise SlimtuiError(_("the snapshot has no line {line}").format(line=offset))
    stop = len(lines) if limit is None else start + limit
    ending = [""] if stop < len(lines) else []
    return file.line_end.join(lines[start:stop] + ending)
