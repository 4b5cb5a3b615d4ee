"""Apply, on, off and status."""

import pytest

from slimtui.commands.main import main
from tests.agents.dsh_homes import INSERT, make_home, override
from tests.demo_session import copy_recorded_demo
from tests.live.homes import add_claude_session
from tests.ui.driving import running


@pytest.fixture
def home(tmp_path):
    return copy_recorded_demo(tmp_path / "home")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_from_start_to_a_written_recommendation_and_back(home):
    config = home / "profiles/demo/cordis.patch.yml"
    before = config.read_bytes()
    async with running("--home", home) as ui:
        await ui.press("f5 r a")
        chosen = ui.state.settings
        assert chosen != ui.state.configured
        assert config.read_bytes() == before
        await ui.press("enter")
        assert ui.state.configured == chosen
        assert ui.state.forecast.totals.blindEdits == 0
        await ui.press("U enter")
        assert config.read_bytes() == before


async def test_apply_refuses_a_file_that_changed_under_the_diff(home):
    config = home / "profiles/demo/cordis.patch.yml"
    async with running("--home", home) as ui:
        await ui.press("+ a")
        edited = config.read_bytes() + b"# mine\n"
        config.write_bytes(edited)
        await ui.press("enter")
        assert config.read_bytes() == edited
        assert "changed" in ui.notices[-1]


async def test_the_user_chooses_among_the_profiles_that_run_the_plugin(tmp_path):
    first = make_home(tmp_path, profile="alpha")
    second = make_home(tmp_path, INSERT + override("{readMaxResultTokens: 9000}"), profile="beta")
    before = first.read_bytes()
    async with running("--home", tmp_path) as ui:
        await ui.press("+ a")
        assert all(word in ui.screen for word in ("Several profiles", "alpha", "beta"))
        await ui.press("down enter enter")
        assert first.read_bytes() == before
        assert "maxResultTokens: 2500" in second.read_text()
        assert "9000" in second.read_text()
        assert "profile beta" in ui.rows[0]


async def test_on_apply_status_and_off(shop):
    before = files_in(shop)
    async with running() as ui:
        assert "slimtui is off" in ui.rows[0]
        await ui.press("I")
        assert "of the bill" in ui.screen
        assert files_in(shop) == before
        await ui.press("enter")
        assert "slimtui is on: once" in ui.rows[0]
        await ui.press("- a enter")
        assert ui.state.config.settings("once")["maxResultTokens"] > 0
        await ui.press("H")
        assert "Status" in ui.screen
        assert "Working it out" not in ui.screen
        await ui.press("escape X enter")
        assert "slimtui is off" in ui.rows[0]
    assert files_in(shop) == before


async def test_a_digit_changes_an_answer_before_anything_is_written(shop):
    before = files_in(shop)
    async with running() as ui:
        await ui.press("I")
        was_yes = "1 [x]" in ui.screen
        await ui.press("1")
        assert ("1 [ ]" if was_yes else "1 [x]") in ui.screen
        await ui.press("escape")
    assert files_in(shop) == before


async def test_a_lever_is_switched_on_and_off_reaches_a_home_with_no_session(user_home):
    claude, codex = user_home / ".claude", user_home / ".codex"
    add_claude_session(claude, "long", 1_790_000_000, range(20_000, 620_000, 2000))
    codex.mkdir()
    before = files_in(claude)
    main(["apply", "--agent", "codex", "--set", "compactAt=150000", "--yes"])
    async with running() as ui:
        await ui.press("I")
        assert "2 [ ] Compact at" in ui.screen
        await ui.press("1 2 enter")
        assert "autoCompactWindow" in (claude / "settings.json").read_text()
        assert not (claude / "skills").exists()
        await ui.press("X enter")
    assert (files_in(claude), files_in(codex)) == (before, {})
