"""The plugin's recovery note, and telling its real markers from text that only quotes one."""

import re
from collections.abc import Iterator

from slimtui.engines.text.envelope import has_read_envelope
from slimtui.engines.text.measure import units

_VERSION = " (slimmed v1)]⟫"
_RANGE = r"(?:source lines (?P<first>\d{1,15})-(?P<last>\d{1,15})|lines [\d?]++-[\d?]++)"
_GAP = (
    rf"⟪\[\.\.\. (?:\d++ lines, \d++ tokens omitted — |\d++ lines omitted, )?{_RANGE}"
    r"(?: omitted|\. .+)? \(slimmed v1\)\]⟫"
)
_WHOLE_BLOCK = r"⟪⋯⟫|⟪\[\.\.\. all \d++ lines, \d++ tokens omitted — .+ \(slimmed v1\)\]⟫"
_FOLD = r"⟪(?:×\d++ identical(?:-pattern)?|\+\d++ blank) lines⟫"
_LEGEND = r"⟪⋯⟫ marks \d++ block\(s\) whose share .* The original holds them\."
_CUT = r"⋮⟪\[\.\.\. (\d{1,15}) chars omitted(?= \(slimmed v1| — )"
_NOTE_OPENING = "full original: "
_NOTE_MIDDLE = " — read it with offset=N to resume; "
_USUAL_HEAD = 200


def recovery_note(path: str, lines: int) -> str:
    """What the plugin's markers say of a snapshot at `path`."""
    return f"{_NOTE_OPENING}{path}{_NOTE_MIDDLE}{lines} lines saved"


def has_markers(block: str) -> bool:
    return "⟪" in block and any(_marker_lines(block))


def note_in(block: str) -> str | None:
    """The recovery note in the block's markers."""
    if _NOTE_MIDDLE in block:
        for line in _marker_lines(block):
            start = line.find(_NOTE_OPENING, line.find("⟪[... "))
            note = line[start : line.find(_VERSION, start)]
            if start >= 0 and _NOTE_MIDDLE in note and note.endswith(" lines saved"):
                return note
    return None


def _marker_lines(block: str) -> Iterator[str]:
    lines = block.split("\n")
    # A read numbers each line of its file, so a quoted marker never starts a line there.
    in_read = has_read_envelope(block)
    fenced = False
    source_line = 0
    for index, line in enumerate(lines):
        source_line += 1
        fenced ^= line.startswith(("```", "~~~"))
        if "⟪" not in line:
            continue
        if gap := re.fullmatch(_GAP, line, re.ASCII):
            if gap["first"] and int(gap["first"]) == source_line:
                source_line = int(gap["last"])
                yield line
            elif in_read:
                yield line
        elif (
            (re.fullmatch(_WHOLE_BLOCK, line) and (in_read or len(lines) == 1))
            or (re.fullmatch(_LEGEND, line) and 0 < index == len(lines) - 1)
            or (not fenced and (re.fullmatch(_FOLD, line) or _is_cut(line)))
        ):
            yield line


def _is_cut(line: str) -> bool:
    """Whether a line ceiling could have left this line, and it is no string literal."""
    cut = re.search(_CUT, line, re.ASCII)
    end = line.find(_VERSION, cut.end()) if cut else -1
    if not cut or end < 0:
        return False
    head, tail = line[: cut.start()], line[end + len(_VERSION) :]
    quoted = any(quote in head and quote in tail for quote in "\"'`")
    return (
        bool(head) and int(cut[1]) > 3 * units(tail) and (units(head) == _USUAL_HEAD or not quoted)
    )
