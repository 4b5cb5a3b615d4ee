"""The levers in the app, and a store of several homes."""

import sys

import pytest

from slimtui.agents import reading
from slimtui.commands import inspect
from slimtui.commands.main import main
from tests.agents.dsh_homes import INSERT, make_home
from tests.ledger.predictors import chatter
from tests.stores.dsh_log import DshLog
from tests.ui.driving import running
from tests.ui.shop import Conversation


@pytest.fixture
def long_home(user_home):
    """One session that grows to 600,000 tokens."""
    talk = Conversation("long", 12, "Port the shop")
    for number in range(300):
        talk.fresh += 2000
        talk.call("Bash", f"step {number}", command=f"make step{number}")
    talk.save(user_home / ".claude")
    return user_home / ".claude"


async def test_a_key_does_an_item_of_the_ranked_list(long_home):
    async with running() as ui:
        await ui.press("f3")
        [tokens] = ui.main.tab.table.row.choice.values.values()
        assert f"1. Compact at {tokens:,} tokens" in ui.screen
        await ui.press("1")
        assert "autoCompactWindow" in ui.screen
        await ui.press("enter")
        assert ui.state.value_in_force("compactAt") == tokens
        assert "1. Compact at" not in ui.screen
        assert ui.state.settings == ui.state.configured


async def test_a_small_screen_shows_all_of_what_an_item_hides(long_home):
    async with running(size=(80, 24)) as ui:
        await ui.press("f3")
        item = ui.main.tab.table.row
        assert item.lever.harm(item.estimate) in " ".join(ui.screen.replace("▐", "").split())


async def test_a_budgets_keys_move_along_the_curve_of_a_lever(long_home):
    async with running() as ui:
        await ui.press("f5 r")
        advised, before = ui.state.lever_values["compactAt"], ui.state.estimate
        await ui.press("- left")
        assert ui.state.lever_values["compactAt"] < advised
        assert ui.state.estimate.saved > before.saved
        assert ui.state.estimate.harm["compactions"] >= before.harm["compactions"] > 0
        assert f"compactAt {ui.state.lever_values['compactAt']} " in ui.rows[1]
        assert ui.state.settings == ui.state.configured
        await ui.press("u + a enter")
        assert ui.state.value_in_force("compactAt") == advised
        await ui.press("0")
        assert (ui.state.lever_values, ui.state.estimate) == ({}, None)


async def test_the_chart_shows_the_session_as_it_would_have_been(long_home):
    async with running("--set", "compactAt=150000") as ui:
        await ui.press("f6")
        sizes, added = ui.main.tab.predicted
        assert max(sizes) < 160_000 < ui.main.tab.timeline.peak.size
        assert ui.screen.count("◇") == len(added) + 1
        assert f"compactions added {ui.state.estimate.harm['compactions']:.0f} " in ui.rows[-3]
        await ui.press("+")
        assert max(ui.main.tab.predicted.sizes) > max(sizes)


async def test_the_options_panel_sets_a_lever_and_unsets_it(long_home):
    async with running() as ui:
        await ui.press("o")
        await ui.click("cacheLifetime")
        await ui.press("left")
        assert ui.state.lever_values == {"cacheLifetime": "1h"}
        await ui.press("up enter")
        await ui.answer("12")
        assert "compactAt must be" in ui.screen
        await ui.answer("123456")
        await ui.press("enter")
        await ui.answer("")
        assert ui.state.lever_values == {"cacheLifetime": "1h"}


async def test_the_system_prompts_row_opens_what_it_holds(shop):
    async with running() as ui:
        await ui.press("f3")
        await ui.click("system prompt, tools")
        await ui.press("enter")
        assert ui.main.tab.PAGES[ui.main.tab.page] == "System prompt"


async def test_each_home_has_its_own_settings_and_currency(shop, user_home):
    make_home(user_home / ".dsh").write_text(INSERT)
    log = DshLog()
    log.step("\n".join(chatter(3000)), command="make all")
    log.reply()
    log.save(user_home / ".dsh")
    async with running() as ui:
        assert (ui.subject.name, ui.state.settings.engine) == ("make all", "token-slimmer")
        assert "dsh:" in ui.rows[-3]
        await ui.press("-")
        tightened = ui.state.settings
        await ui.press(".")
        assert "claude:  once" in ui.rows[-3]
        assert ui.state.forecast.settings_by_home[ui.state.workspace.home] == ui.state.configured
        assert tightened in ui.state.forecast.settings_by_home.values()
        await ui.press("f3")
        assert all(words in ui.screen for words in ("By agent", "$", "¥"))
        await ui.press("f6")
        assert {"dsh", "claude"} <= set(ui.screen.split())
        await ui.press("f5")
        assert ui.state.settings == tightened
        await ui.press("#")
        await ui.answer("claude")
        assert ui.state.settings.engine == "once"


async def test_the_bill_is_printed_before_the_app_opens_and_stays_the_same(
    shop, monkeypatch, capsys
):
    opened = []
    monkeypatch.setattr(reading, "LONG_READ_BYTES", 0)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(inspect, "can_open_app", lambda: True)
    monkeypatch.setattr(inspect, "open_app", lambda *given: opened.append(given[-1]))
    main(["inspect"])
    [spent] = opened
    assert capsys.readouterr().out.startswith(f"Spent {spent} ")
    async with running() as ui:
        assert f"spent {spent} " in ui.rows[0]
