"""Take out of a command's output what only a terminal needs."""

import re
from itertools import pairwise

lazy from slimtui.engines.text.plain import without_colours

# Where colour is all that tells old words from new ones.
_MEANINGFUL_COLOUR = r"--color-words|--word-diff[= ]color"
_PROGRESS = r"\d ?%|\d ?/ ?\d|[━─█▏▎▍▌▋▊▉■░▒▓⠀-⣿]|[#=]{3}|\d ?[kKMG]i?B\b"
_UNITS = r"(?<![^\W\d])[kKMG]?i?B\b|[\W\d_]+"


def without_colour_codes(text: str, command: str) -> str:
    if "\x1b" not in text or re.search(_MEANINGFUL_COLOUR, command):
        return text
    return without_colours(text)


def without_progress_frames(text: str) -> str:
    """Drop each frame of a progress display that the next one draws over in the same words.

    Anything else before a carriage return, such as an error, stays.
    """
    if "\r" not in text or text.count("\r") == text.count("\r\n"):
        return text
    return "\n".join(_last_frames(line) if "\r" in line else line for line in text.split("\n"))


def _last_frames(line: str) -> str:
    drawn = line.rstrip("\r")
    frames = [frame for frame in drawn.split("\r") if frame.strip()]
    words = [re.sub(_UNITS, "", frame) for frame in frames]
    kept = [
        frame
        for frame, (said, following) in zip(frames, pairwise(words), strict=False)
        if not (following.startswith(said) and bool(said) == bool(following))
        or not re.search(_PROGRESS, frame)
    ]
    if len(kept) >= len(frames) - 1:
        return line
    return "\r".join([*kept, frames[-1]]) + line[len(drawn) :]
