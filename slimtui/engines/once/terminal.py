"""Take out of a command's output what only a terminal needs."""

import re
from itertools import groupby

lazy from slimtui.engines.text.plain import without_colours

# Where colour is all that tells old words from new ones.
_MEANINGFUL_COLOUR = r"--color-words|--word-diff[= ]color"
_PROGRESS = r"(?<![\d.,/])(?:(\d{1,3}(?:\.\d+)?) ?%|(\d{1,12}) ?/ ?(\d{1,12})(?![\d/]))"
# Rows of data can count up too, as the days of a month do. They have no bar and name no work.
_BAR_OR_WORK = (
    r"[━█■▓]{5}|[#=]{8}|[⠁-⣿]|正在|进度|(?i:\bprogress\b|\b(?:(?:down|up)?load|fetch|receiv|send"
    r"|resolv|count|enumerat|compress|unpack|extract|install|build|compil|copy|writ|updat|check"
    r"|index|process)ing\b)"
)
_FIELDS = r"\t|;\S|,(?! |\d{3}\b)"
_UNITS = r"(?<![^\W\d])[kKMG]?i?B\b|it/s|s/it|[\W\d_]+"
_FEWEST_FRAMES = 10


def without_colour_codes(text: str, command: str) -> str:
    if "\x1b" not in text or re.search(_MEANINGFUL_COLOUR, command):
        return text
    return without_colours(text)


def without_progress_frames(text: str) -> str:
    """Keep the last frame of each progress display that surely is one.

    Anything else before a carriage return, such as an error or a table's row, stays.
    """
    if "\r" not in text or text.count("\r") == text.count("\r\n"):
        return text
    return "\n".join(_last_frames(line) if "\r" in line else line for line in text.split("\n"))


def _last_frames(line: str) -> str:
    drawn = line.rstrip("\r")
    frames = [frame for frame in drawn.split("\r") if frame.strip()]
    kept: list[str] = []
    for _words, alike in groupby(frames, lambda frame: re.sub(_UNITS, "", frame)):
        group = list(alike)
        kept += group[-1:] if _is_progress(group) else group
    return line if len(kept) == len(frames) else "\r".join(kept) + line[len(drawn) :]


def _is_progress(frames: list[str]) -> bool:
    """Whether frames with the same words, and no table's fields, count up until they are done."""
    if len(frames) < _FEWEST_FRAMES or not re.search(_BAR_OR_WORK, frames[-1]):
        return False
    shares, totals = [], set()
    for frame in frames:
        if re.search(_FIELDS, frame) or not (said := re.search(_PROGRESS, frame)):
            return False
        totals.add(total := int(said[3] or 100))
        shares.append(float(said[1] or said[2]) / (total or 1))
    return len(totals) == 1 and shares == sorted(shares) and shares[0] < shares[-1] == 1
