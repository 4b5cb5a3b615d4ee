"""Lines of styled text, measured in terminal cells.

A piece is a text and its roles in the theme; a role that starts with `@` makes it a link, which
can be clicked. No markup parser is involved, so other people's text only needs `plain`.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment

from slimtui.report.words import plain
from slimtui.ui.themes import Palette

Piece = tuple[str, str]
Line = list[Piece]

DOT: Piece = (" · ", "faint")
GAP: Piece = ("  ", "")
HEAT_SCALE: Line = [("▁", "heat1"), ("▄", "heat4"), ("█", "heat8")]
_DIM_ROLES = ("omitted", "muted", "comment")
# A line may break after a space or a wide character, but not before closing punctuation.
_WORD = r"\S+\s*|\s+"
_WIDE_WORD = r"[\u2e80-\uffef][，。；：）、？！]*\s*|[^\s\u2e80-\uffef]+[，。；：）、]*\s*|\s+"


def width_of(line: Iterable[Piece]) -> int:
    return sum(cell_len(text) for text, _ in line)


def cut(line: Iterable[Piece], start: int, width: int) -> Line:
    """Exactly the `width` cells from `start`; a halved wide character becomes a space."""
    out: Line = []
    for text, roles in line:
        if width <= 0:
            break
        size = cell_len(text)
        if size <= start:
            start -= size
            continue
        if start:
            text, size, start = Segment(text).split_cells(start)[1].text, size - start, 0
        out.append((text if size <= width else set_cell_size(text, width), roles))
        width -= size
    if width > 0:
        out.append((" " * width, ""))
    return out


def fit(line: Sequence[Piece], width: int) -> Line:
    """Pad to `width`, or cut with an ellipsis."""
    if width < 1 or width_of(line) <= width:
        return cut(line, 0, width)
    return [*cut(line, 0, width - 1), ("…", "muted")]


def fit_end(text: str, roles: str, width: int) -> Line:
    """Like `fit`, but it cuts the start: the end of a path says the most."""
    excess = cell_len(text) - width
    if excess <= 0 or width < 2:
        return fit([(text, roles)], width)
    return [("…", "muted"), *cut([(text, roles)], excess + 1, width - 1)]


def spread(left: Sequence[Piece], right: Sequence[Piece], width: int) -> Line:
    """Both ends of one line; the left gives way."""
    return fit([*fit(left, width - width_of(right) - 1), (" ", ""), *right], width)


def tint(line: Iterable[Piece], roles: str) -> Line:
    """Lay `roles` over every piece."""
    return [(text, f"{own} {roles}") for text, own in line] if roles else list(line)


def marked(line: Line, runs: Iterable[tuple[int, int]], mark: Callable[[str], Piece]) -> Line:
    """Each run of characters, in rising order, becomes the one piece that `mark` makes of it."""
    whole = "".join(text for text, _roles in line)
    out: Line = []
    position = 0
    for start, stop in runs:
        out += [*_characters(line, position, start), mark(whole[start:stop])]
        position = stop
    return [*out, *_characters(line, position, len(whole))]


def _characters(line: Line, start: int, stop: int) -> Line:
    out: Line = []
    for text, roles in line:
        if part := text[max(start, 0) : max(stop, 0)]:
            out.append((part, roles))
        start, stop = start - len(text), stop - len(text)
    return out


def under_cursor(line: Iterable[Piece], has_focus: bool) -> Line:
    """Dim text would be lost on the cursor's colour, so it becomes ordinary text."""
    bright = (
        (text, " ".join(role for role in roles.split() if role not in _DIM_ROLES))
        for text, roles in line
    )
    return tint(bright, "cursor" if has_focus else "resting")


def joined(groups: Iterable[Sequence[Piece]], separator: Piece = DOT) -> Line:
    return [piece for group in groups if group for piece in (separator, *group)][1:]


def most_that_fit(
    groups: Sequence[Line], width: int, separator: Piece = GAP, keep: int = 0
) -> Line:
    """The first `keep` groups joined, with as many of the next as fit."""
    lines = (joined(groups[:end], separator) for end in range(len(groups), keep, -1))
    fitting = (line for line in lines if width_of(line) <= width)
    return next(fitting, None) or joined(groups[:keep], separator)


def legend(keys: Iterable[tuple[Line, str]], width: int) -> Line:
    """Signs, each with its name; as many as fit."""
    groups = [[*sign, (f" {name}", "muted")] for sign, name in keys]
    return [(" ", ""), *most_that_fit(groups, width - 1)]


def split(line: Iterable[Piece], width: int) -> list[Line]:
    """Break into lines of at most `width` cells, losing no character."""
    lines: list[Line] = [[]]
    room = width = max(width, 2)
    for text, roles in line:
        while (size := cell_len(text[: 2 * width + 1])) > room:
            head = set_cell_size(text[: 2 * width + 1], room)
            head = head if text.startswith(head) else head[:-1]
            lines[-1].append((head, roles))
            lines.append([])
            text, room = text[len(head) :], width
        lines[-1].append((text, roles))
        room -= size
    return lines


def wrap(line: Iterable[Piece], width: int) -> list[Line]:
    """Break between words."""
    lines: list[Line] = [[]]
    room = width
    for text, roles in line:
        # The second pattern takes milliseconds to compile.
        for word in re.findall(_WORD if cell_len(text) == len(text) else _WIDE_WORD, text):
            if cell_len(word.rstrip()) > room and lines[-1]:
                lines.append([])
                room = width
            if cell_len(word.rstrip()) > width:
                lines[-1:] = split([(word, roles)], width)
                room = width - width_of(lines[-1])
            else:
                lines[-1].append((word, roles))
                room -= cell_len(word)
    return lines


def paragraph(text: str, width: int, roles: str = "") -> list[Line]:
    """Any text, made safe and wrapped."""
    return [line for part in text.split("\n") for line in wrap([(plain(part), roles)], width)]


def indented(lines: Iterable[Line]) -> list[Line]:
    return [[(" ", ""), *line] for line in lines]


def ruled(title: Line, width: int) -> Line:
    """A line across the screen, with a title in it."""
    return [("─ ", "faint"), *title, (f" {'─' * width}", "faint")]


def link_at(line: Iterable[Piece], x: int) -> str | None:
    for text, roles in line:
        x -= cell_len(text)
        if x < 0:
            return next((role[1:] for role in roles.split() if role.startswith("@")), None)
    return None


def segments(line: Iterable[Piece], palette: Palette, ground: str = "text") -> list[Segment]:
    return [Segment(text, palette[f"{ground} {roles}"]) for text, roles in line if text]
