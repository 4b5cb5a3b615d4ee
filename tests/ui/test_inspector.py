import re

import pytest
from rich.cells import cell_len

from slimtui.engines import ENGINE_NAMES
from tests.awkward import awkward_home, is_inert
from tests.engines.texts import service_log
from tests.ui.driving import running
from tests.ui.shop import CAUSE

COUNTERS = ("recoveryBypassed", "recoveryUnverified", "payloadLinesPreserved")


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "service.log"
    path.write_text(service_log(2000), encoding="utf-8")
    return path


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_first_screen_has_both_sizes_the_counters_and_the_demo_label(size):
    async with running("pwsh", "1", size=size) as ui:
        assert all(re.search(rf"{name} [1-9]", ui.screen) for name in COUNTERS)
        assert all(word in ui.screen for word in ("ORIGINAL", "SLIMMED", "demo data", "omitted"))
        assert ui.comparison.painter.two_sides == (size[0] > 80)


async def test_counters_show_at_zero(log):
    async with running("--file", log) as ui:
        assert all(f"{name} 0" in ui.screen for name in COUNTERS)


async def test_a_budget_key_moves_text_and_totals_but_not_the_cursor():
    async with running("pwsh", "1") as ui:
        await ui.press("down down down down")
        line, totals = ui.comparison.line, ui.state.forecast.totals
        shown = ui.comparison.painter.slimmed.stats["tokensOut"]
        await ui.press("+")
        assert ui.comparison.painter.slimmed.stats["tokensOut"] > shown
        assert f"{ui.state.forecast.totals.tokensOut:,}" in ui.screen
        assert ui.state.forecast.totals.tokensOut > totals.tokensOut
        assert ui.comparison.line == line
        await ui.press("d")
        assert ui.comparison.line in ui.comparison.painter.gained
        await ui.press("u")
        assert ui.state.forecast.totals == totals


async def test_presets_and_reset():
    async with running("pwsh", "1") as ui:
        await ui.press("1")
        assert ui.state.settings.changes(ui.state.configured) == {
            "maxResultTokens": 4000,
            "readMaxResultTokens": 12000,
        }
        await ui.press("i 0")
        assert ui.state.settings == ui.state.configured


async def test_on_a_read_the_budget_key_moves_the_read_budget():
    async with running("read", "1") as ui:
        await ui.press("-")
        assert [*ui.state.settings.changes(ui.state.configured)] == ["readMaxResultTokens"]


async def test_omissions_fold_and_unfold(log):
    async with running("--file", log) as ui:
        await ui.press("]")
        assert "dropped" in ui.screen
        await ui.press("z")
        assert "more lines" not in ui.screen
        await ui.press("z")
        assert "more lines" in ui.screen


async def test_search_reaches_hidden_lines_and_copies_them(tmp_path):
    path = tmp_path / "a.log"
    path.write_text("x = 1\n" * 3000 + "x = 1 [Needle]\n" + "x = 1\n" * 3000)
    async with running("--file", path, "--set", "maxResultTokens=20") as ui:
        await ui.press("/")
        await ui.answer("[needle]")
        await ui.press("y")
        assert (ui.comparison.line, ui.app.clipboard) == (3000, "x = 1 [Needle]")
        assert "[Needle]" in ui.screen


async def test_the_error_key_goes_to_an_error(log):
    async with running("--file", log) as ui:
        await ui.press("e")
        assert "ERROR" in ui.cursor_text
        assert "error line" in ui.screen


async def test_the_options_panel_rejects_what_the_plugin_rejects():
    async with running("pwsh", "1") as ui:
        await ui.press("o down down down enter")
        await ui.answer("1.5")
        assert "headBudgetRatio must be" in ui.screen
        await ui.answer("0.3")
        assert ui.state.settings["headBudgetRatio"] == 0.3


async def test_the_engine_key_goes_round_and_each_engine_keeps_its_settings():
    async with running("pwsh", "1") as ui:
        await ui.press("+")
        seen = []
        for _name in ENGINE_NAMES:
            await ui.press("m")
            seen.append(ui.state.forecast.settings.engine)
            assert seen[-1] in ui.screen
        assert sorted(seen) == sorted(ENGINE_NAMES)
        assert ui.state.settings["maxResultTokens"] == 2500


async def test_the_list_filters_and_sorts():
    async with running() as ui:
        await ui.press("\\")
        await ui.answer("tool:read")
        assert {row.call.tool for row in ui.inspector.results.rows} == {"read"}
        assert ui.subject.kind == "read"
        await ui.press("s")
        savings = [ui.state.predictions[row].saving for row in ui.inspector.results.rows]
        assert savings == sorted(savings, reverse=True)
        await ui.press("escape")
        assert len(ui.inspector.results.rows) == len(ui.state.store.results)


async def test_a_click_on_a_counter_opens_its_results():
    async with running() as ui:
        await ui.click("recoveryBypassed")
        rows = ui.inspector.results.rows
        assert [row.recovery_read for row in rows] == ["verified", "verified"]


@pytest.mark.parametrize("keys", ["", "w", "v", "z right", "m", "f3", "f4", "f6", "f6 ] ]", "tab"])
async def test_awkward_text_stays_text_and_in_its_columns(tmp_path, keys):
    async with running("pwsh", "--home", awkward_home(tmp_path), size=(120, 35)) as ui:
        assert "[/red] [bold]list[int]" in ui.screen
        await ui.press(keys)
        assert is_inert(ui.screen)
        assert {cell_len(row) for row in ui.rows} == {120}


async def test_the_strip_leads_with_the_share_of_the_bill_and_keeps_the_findings_at_80(shop):
    async with running("--engine", "token-slimmer", size=(80, 24)) as ui:
        totals = ui.state.forecast.totals
        assert (
            f"{totals.bill_share:.1%} of the bill · blind edits {totals.blindEdits}" in ui.rows[-3]
        )
        assert all(counter in ui.rows[-2] for counter in COUNTERS)
        assert f"Findings {totals.blindEdits + totals.otherFindings} " in ui.rows[0]


async def test_no_limit_is_the_highest_budget(shop):
    async with running("bash", "1") as ui:
        highest = ui.state.engine.budgets[0].stops[-1]
        values = []
        for key in "+-+":
            await ui.press(key)
            values.append(ui.state.settings["maxResultTokens"])
        assert values == [0, highest, 0]


async def test_a_word_in_any_result_is_found_and_opened_at_its_match(shop):
    async with running("read", "1") as ui:
        await ui.press("\\")
        await ui.answer("text:POOL")
        assert [row.call.subject for row in ui.inspector.results.rows] == ["cat logs/service.log"]
        assert ui.cursor_text == CAUSE


@pytest.mark.parametrize("tab", ["f2", "f3", "f4", "f6"])
async def test_a_filter_with_no_match_says_so_and_clears_the_pane(shop, tab):
    async with running() as ui:
        await ui.press(f"{tab} \\")
        await ui.answer("text:nowhere")
        assert "No result matches text:nowhere" in ui.screen
        assert "ORIGINAL" not in ui.screen
        assert "INFO" not in ui.screen
        await ui.press("escape f2")
        assert "ORIGINAL" in ui.screen
