import shutil
from pathlib import Path

import pytest

from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import use_language
from slimtui.ui.actions import ACTIONS
from slimtui.ui.keymap import Keymap, load_keymap, parse_key
from slimtui.ui.preferences import Preferences
from slimtui.ui.themes import load_palette, theme_files
from tests.ui.driving import running


def write_config(name, text):
    path = user_folder("config") / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-16")


async def test_theme_and_layout_are_remembered():
    async with running("pwsh", "1") as ui:
        await ui.press("T v")
        theme = ui.state.preferences.theme
    async with running("pwsh", "1") as ui:
        assert ui.state.preferences.theme == theme != "dark"
        assert not ui.comparison.painter.two_sides


def test_a_user_can_add_a_theme():
    write_config("themes/mine.toml", 'extends = "light"\n[colors]\nprimary = "#123456"\n')
    assert [*theme_files()] == ["colorblind", "dark", "light", "terminal", "mine"]
    palette = load_palette("mine")
    assert (palette.dark, palette["title"].color.name) == (False, "#123456")


@pytest.mark.parametrize("text", ["dark =", '[colors]\nbad = "rouge"', "heat = []", "colors = 3"])
def test_a_bad_theme_is_named(text):
    write_config("themes/mine.toml", text)
    with pytest.raises(SlimtuiError, match=r"mine\.toml"):
        load_palette("mine")


async def test_keys_can_be_remapped():
    write_config("keys.toml", 'budget_up = "m f12"\n')
    async with running("pwsh", "1") as ui:
        await ui.press("m f12 +")
        assert (ui.state.settings.engine, ui.state.settings["maxResultTokens"]) == (
            "token-slimmer",
            3000,
        )


@pytest.mark.parametrize("tab", ["f2", "f3", "f4", "f5", "f6"])
async def test_the_ascii_set_covers_every_tab(tab):
    async with running("pwsh", "1") as ui:
        await ui.press(f"A {tab}")
        # The currency and a test runner's cross come from the data.
        assert {c for c in ui.screen if not c.isascii() and not c.isalpha()} <= set("¥✖")


async def test_the_palette_offers_every_action_somewhere():
    async with running() as ui:
        offered = set()
        for tab in ("f2", "f5", "f6"):
            await ui.press(tab)
            offered |= {action.id for action in ui.main.handlers()}
        assert offered == set(ACTIONS)
        await ui.burst("ctrl+p", *"Preset", "space", "4", "enter")
        assert ui.state.settings["maxResultTokens"] == 1500


async def test_chinese_keeps_the_counters_names():
    use_language("zh_CN")
    async with running("pwsh", "1") as ui:
        assert all(word in ui.screen for word in ("原文", "账本", "recoveryBypassed"))


async def test_flags_hold_for_one_run_only():
    async with running("pwsh", "1", "--ascii", "--theme", "light") as ui:
        await ui.press("w")
        assert "│" not in ui.screen
    assert Preferences.load() == Preferences(wrap=True)


async def test_keys_may_be_spelled_as_the_help_spells_them():
    write_config("keys.toml", 'search = "Ctrl+G"\nhelp = "F10"\n')
    async with running("pwsh", "1") as ui:
        await ui.press("f10")
        assert "Help" in ui.screen
        await ui.press("escape ctrl+g")
        assert "Search this result" in ui.screen


def test_every_label_in_the_help_can_be_typed_into_keys_toml():
    for action in ACTIONS.values():
        assert [parse_key(label) for label in Keymap().labels(action)] == action.default_keys


@pytest.mark.parametrize(
    ("text", "key"),
    [("Shift+g", "G"), ("Shift+Ctrl+Left", "ctrl+shift+left"), ("Alt+X", "alt+x"), ("slash", "/")],
)
def test_other_spellings_of_keys(text, key):
    assert parse_key(text) == key


@pytest.mark.parametrize("key", ["Ctrl+Gee", "F99", "Hyper+x", "gg", "ctrl+i", "Ctrl+", "Ctrl+/"])
def test_a_key_that_cannot_work_is_named(key):
    write_config("keys.toml", f'search = "f12 {key}"\n')
    keymap = load_keymap()
    [problem] = keymap.problems
    assert f"keys.toml: search: {key} " in problem
    assert keymap.labels(ACTIONS["search"]) == ["F12"]


async def test_a_key_that_cannot_work_stops_neither_the_app_nor_its_action():
    write_config("keys.toml", 'help = "Ctrl+I"\n')
    async with running("pwsh", "1") as ui:
        assert "problems 1" in ui.screen
        assert "Ctrl+I cannot work" in ui.state.problems[0]
        assert ui.state.keys.labels(ACTIONS["help"]) == ["?", "F1"]


async def test_the_config_folder_of_0_1_0_opens(shop):
    shutil.copytree(Path(__file__).parents[1] / "data" / "config-0.1.0", user_folder("config"))
    async with running("read") as ui:
        assert ui.state.preferences == Preferences("mine", "single", wrap=True, show_list=False)
        await ui.press("- ctrl+right + . ]")
        assert ui.state.settings == ui.state.configured
        assert ui.style_of("@ ").color == load_palette("light")["referenced"].color
        await ui.press("ctrl+g")
        assert "Search this result" in ui.screen
