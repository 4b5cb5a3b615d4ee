"""Input that comes in one burst, as over SSH, does what it would have done slowly."""

import os
import random
import signal
import subprocess
import sys

import pytest

from slimtui.ui.actions import ACTIONS, AppAction
from tests.agents.dsh_homes import make_home
from tests.awkward import awkward_home
from tests.ui.driving import click_at, running
from tests.ui.shop import CAUSE, shop_home


async def test_enter_twice_in_the_search(shop):
    async with running() as ui:
        await ui.burst("/", *"Refused", "enter", "enter")
        assert (ui.main.dialog, ui.cursor_text) == (None, CAUSE)


async def test_enter_twice_in_the_filter(shop):
    async with running() as ui:
        await ui.burst("\\", *"tool:read", "enter", "enter")
        assert (ui.main.dialog, ui.state.filter.text) == (None, "tool:read")


async def test_editing_keys_keep_their_place_among_the_letters(shop):
    async with running() as ui:
        await ui.burst("\\", *"ool:rex", "backspace", *"ad", "home", "t", "enter")
        assert ui.state.filter.text == "tool:read"


@pytest.mark.parametrize("key", ["pagedown", "pageup", "down", "up", "end", "tab", "ctrl+p"])
async def test_a_key_just_after_the_palette_opens(shop, key):
    async with running() as ui:
        await ui.burst("ctrl+p", key)
        assert "Search for a command" in ui.screen
        await ui.burst("escape", "escape")
        assert ui.main.dialog is None


@pytest.mark.parametrize("key", ["ctrl+p", "/", "?"])
async def test_a_double_click_outside_a_dialog_closes_it_once(shop, key):
    async with running() as ui:
        await ui.press(key)
        assert ui.main.dialog
        await ui.burst(*click_at(1, 20), *click_at(1, 20))
        assert ui.main.dialog is None


async def test_keys_after_a_change_of_tab_go_to_the_new_tab(shop):
    async with running() as ui:
        await ui.burst("f3", "right", "right", "o", "down", "escape", "f6", "]")
        assert (ui.main.tab_id, ui.main.tab.page) == (AppAction.TAB_CONTEXT, 1)
        await ui.press("f3")
        assert ui.main.tab.page == 2


@pytest.mark.parametrize("at_once", [1, 1000], ids=["slowly", "burst"])
@pytest.mark.parametrize(
    ("make", "size"),
    [(awkward_home, (80, 24)), (shop_home, (140, 35)), (make_home, (30, 8))],
    ids=["awkward", "shop", "empty"],
)
async def test_no_run_of_input_breaks_the_app(tmp_path, monkeypatch, make, size, at_once):
    monkeypatch.chdir(tmp_path)
    make(tmp_path / "home")
    chance = random.Random(f"{size} {at_once}")
    steps = [[a.default_keys[0]] for a in ACTIONS.values() if a is not AppAction.QUIT]
    steps += [click_at(*map(chance.randrange, size)) for _click in range(20)]
    chance.shuffle(steps)
    async with running("--home", tmp_path / "home", size=size) as ui:
        for start in range(0, len(steps), at_once):
            chosen = steps[start : start + at_once]
            await ui.burst(*(e for step in chosen for e in [*step, *["escape"] * (at_once > 1)]))
            if ui.main.dialog:
                await ui.press("escape")
        assert ui.app.is_running
        assert len(ui.rows) == size[1]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_the_terminal_as_it_was(shop, name):
    import termios

    ours, theirs = os.openpty()
    before = termios.tcgetattr(theirs)
    command = [sys.executable, "-m", "slimtui"]
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        preexec_fn=lambda: signal.signal(getattr(signal, name), signal.SIG_DFL),
    ) as app:
        shown = b""
        while b"of the bill" not in shown:
            shown += os.read(ours, 65536)
        os.close(theirs)
        app.send_signal(getattr(signal, name))
        # Reading fails once the app has gone, unless it has left the alternate screen by then.
        while b"\x1b[?1049l" not in shown:
            shown += os.read(ours, 65536) or pytest.fail("the alternate screen was never left")
    assert termios.tcgetattr(ours) == before
    assert app.returncode == 128 + getattr(signal, name)
    os.close(ours)
