"""Each tab at two sizes, with its colours. After a change that is meant, look at the difference
and renew them with `pytest tests/ui/test_snapshots.py --snapshot-update`."""

from itertools import groupby

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from slimtui.engines.recovery import SavedBlock
from slimtui.recovery.locations import Location
from tests.ui.driving import running

PLUGIN = ("--engine", "token-slimmer")
SCREENS = {
    "inspect": (PLUGIN, ""),
    "references": ((), ". ."),
    "ledger": ((), "f3"),
    "findings": (PLUGIN, "f4"),
    "tune": (PLUGIN, "f5"),
    "context": ((), "f6 enter"),
    "compaction": ((), "D"),
}


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    _file_extension = file_extension = "txt"


def picture(ui):
    """The screen's text, and beneath it each row's styles, as a number and a length a run."""
    numbers, runs = {}, []
    for strip in ui.strips:
        cells = [style_name(segment) for segment in strip for _cell in range(segment.cell_length)]
        row = (f"{numbers.setdefault(s, len(numbers))}x{len([*n])}" for s, n in groupby(cells))
        runs.append(" ".join(row))
    key = [f"{number}: {style}" for style, number in numbers.items()]
    text = [row.replace("~\\", "~/").rstrip() for row in ui.rows]
    return "\n".join([*text, "", *runs, "", *key, ""])


def style_name(segment):
    style = segment.style
    words = [name for name in ("bold", "italic", "underline", "reverse") if getattr(style, name)]
    if not segment.text.strip():
        return f"on {style.bgcolor.get_truecolor().hex}"
    colours = (colour.get_truecolor().hex for colour in (style.color, style.bgcolor))
    return " ".join([*words, " on ".join(colours)])


@pytest.mark.parametrize("size", [(160, 45), (80, 24)], ids=["160x45", "80x24"])
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(shop, snapshot, monkeypatch, name, size):
    # Markers name the saved original, so its path costs tokens.
    monkeypatch.setattr(
        Location, "saved_block", lambda *given: SavedBlock(given[-1], "/originals/0.txt", None)
    )
    arguments, keys = SCREENS[name]
    async with running(*arguments, size=size) as ui:
        await ui.press(keys)
        # A pane that takes the room of another is laid out a frame after it.
        await ui.pilot.pause()
        assert picture(ui) == snapshot(extension_class=TextFile)
