import html
import json
import shutil
import threading

import pytest

from slimtui.engines import ENGINE_NAMES
from slimtui.ledger import tuning
from slimtui.ledger.tuning import pair_of
from slimtui.ui.actions import AppAction
from slimtui.ui.themes import load_palette
from tests.agents.dsh_homes import INSERT, make_home, override
from tests.awkward import awkward_home
from tests.ledger.predictors import chatter
from tests.stores.dsh_log import DshLog
from tests.ui.driving import running
from tests.ui.shop import service_log


async def test_one_key_leads_from_a_blind_edit_to_its_lines():
    async with running() as ui:
        await ui.press("f4")
        finding = ui.main.tab.table.row
        assert finding.kind == "blind-edit"
        await ui.press("enter")
        assert ui.subject.result is finding.result
        assert ui.comparison.line == finding.lines[0]
        assert "! blind edit" in ui.screen
        await ui.press("escape")
        assert ui.main.tab_id is AppAction.TAB_FINDINGS


async def test_a_row_of_the_ledger_opens_its_results():
    async with running() as ui:
        await ui.press("f3")
        assert all(word in ui.screen for word in ("of the bill", "Spent"))
        await ui.press("right right")
        group = ui.main.tab.table.row
        await ui.press("enter")
        assert len(ui.inspector.results.rows) == group.totals.results


@pytest.mark.parametrize(
    ("page", "words", "opened"),
    [
        (1, ("What slimming saves", "references", "hiddenTokens"), "Read"),
        (2, ("By tool", "By session"), "Bash"),
        (3, ("cost most", "cat logs/service.log"), None),
    ],
)
async def test_the_ledgers_pages(shop, page, words, opened):
    async with running() as ui:
        await ui.press("f3" + " ]" * page)
        assert [word for word in words if word not in ui.screen] == []
        row = ui.main.tab.table.row
        await ui.press("enter")
        assert ui.main.tab is ui.inspector
        assert ui.subject.kind == opened or ui.subject.result is row.result


async def test_the_summary_has_the_list_and_the_spending_and_only_results_open(shop):
    async with running() as ui:
        await ui.press("f3")
        assert all(words in ui.screen for words in ("Worth doing", "Spent by day", "By session"))
        await ui.click("output")
        await ui.press("enter")
        assert "claude-opus-4-6" in ui.screen
        await ui.press("[ [ [ [")
        await ui.click("tool results  ")
        await ui.press("enter")
        assert len(ui.inspector.results.rows) == ui.state.forecast.totals.results


async def test_the_plugin_page_shows_its_event_log_and_an_event_opens_its_result(tmp_path):
    make_home(tmp_path)
    log = DshLog()
    log.step("\n".join(chatter()), call_id="first", command="make")
    log.step("\n".join(chatter(900)), call_id="second", command="make all")
    log.save(tmp_path)
    event = {"at": "2026-09-21T10:00:00Z", "surface": "tool-result", "tool": "bash"}
    event |= {"callId": "first", "tokensIn": 98765, "tokensOut": 1234}
    (tmp_path / "token-slimmer-stats.json.log").write_text(f"{json.dumps(event)}\n{{torn\n")
    async with running("--home", tmp_path) as ui:
        await ui.press("f3 [ [")
        assert "tokensIn=98765" in ui.screen
        assert "1 records could not be read" in ui.screen
        await ui.press("G enter")
        assert ui.subject.name == "make"


async def test_the_snapshots_page_opens_an_original():
    async with running() as ui:
        await ui.press("f3 [")
        assert "intact" in ui.screen
        snapshot = ui.main.tab.table.row.snapshot
        await ui.press("enter")
        assert ui.comparison.painter.text.lines == "\n".join(snapshot.load().values()).split("\n")


async def test_tune_compares_the_engines_and_a_row_takes_one(shop):
    async with running("--engine", "token-slimmer") as ui:
        await ui.press("f5 tab")
        rows = ui.main.tab.table.rows
        assert {point.settings.engine for point in rows} == set(ENGINE_NAMES)
        assert all(word in ui.screen for word in ("of the bill", "hidden"))
        await ui.press("G enter")
        assert ui.state.settings == rows[-1].settings


async def test_the_curves_of_an_engine_with_context_follow_the_budgets(shop):
    async with running() as ui:
        await ui.press("f5 left down left")
        pair = pair_of(ui.state.settings)
        assert 0 not in pair
        assert all(len(ui.main.tab.swept.curve(budget, pair)) >= 3 for budget in (0, 1))


async def test_tune_keeps_a_recommendation_that_came_while_it_was_hidden(shop, monkeypatch):
    released, sweep = threading.Event(), tuning.sweep
    monkeypatch.setattr(tuning, "sweep", lambda *given: released.wait(30) and sweep(*given))
    async with running("--engine", "token-slimmer") as ui:
        await ui.pilot.press("f5", "f2")
        released.set()
        await ui.settle()
        await ui.press("f5")
        after_hiding = ui.screen
    async with running("--engine", "token-slimmer") as ui:
        await ui.press("f5")
        assert "r ★" in ui.screen
        assert after_hiding == ui.screen


async def test_the_session_that_grew_largest_comes_first_and_opens_at_its_peak(shop):
    async with running() as ui:
        await ui.press("f6")
        tab = ui.main.tab
        assert [row.session.id for row in tab.table.rows] == ["discount", "taxrates"]
        await ui.press("enter")
        assert tab.step == tab.timeline.peak.number < len(tab.timeline.steps)
        assert all(words in ui.screen for words in ("compacted once", "What filled it"))
        await ui.press("escape down")
        assert tab.timeline.session.id == "taxrates"


async def test_one_key_opens_a_compaction_beside_its_summary():
    async with running() as ui:
        await ui.press("D right")
        view = ui.main.tab.compaction
        assert view.held.row.outcome == "dropped"
        assert "! not in the summary" in ui.screen
        await ui.press("g")
        assert (
            ui.style_of("- Review the whole shop").bgcolor == load_palette("dark")["cursor"].bgcolor
        )
        await ui.press("G")
        result = view.held.row.entry.result
        await ui.press("enter")
        assert ui.subject.result is result
        await ui.press("escape escape")
        assert "peak tokens" in ui.screen


async def test_a_findings_evidence_fills_the_room_that_the_list_leaves(shop):
    async with running("--engine", "token-slimmer") as ui:
        await ui.press("f4")
        assert all(line in ui.screen for line in service_log().split("\n")[168:190])


async def test_a_click_on_a_column_sorts_the_sessions(shop):
    async with running() as ui:
        await ui.press("f6")
        await ui.click("compactions")
        await ui.press("S")
        assert "compactions↑" in ui.screen
        assert [row.compactions for row in ui.main.tab.table.rows] == [0, 1]


async def test_a_is_compared_with_b():
    async with running("pwsh", "1") as ui:
        await ui.press("p + +")
        assert "against A" in ui.screen
        await ui.press("f5 [")
        assert "A: token-slimmer 2000/5000" in ui.screen
        assert "B: token-slimmer 3000/5000" in ui.screen


async def test_the_context_tab_steps_and_opens_an_entry():
    async with running() as ui:
        await ui.press("f6 ] ] left")
        tab = ui.main.tab
        assert f"request {tab.timeline.peak.number - 1} of" in ui.screen
        entry = tab.table.row
        await ui.press("enter")
        assert ui.subject.result is entry.result


async def test_reasoning_opens_beside_its_cut(tmp_path):
    async with running("--home", awkward_home(tmp_path)) as ui:
        await ui.press("f6 ] ] ] enter")
        assert ui.subject.kind == "reasoning"
        assert ui.comparison.painter.slimmed.changed
        assert "first sent in request" in ui.screen


async def test_a_tab_that_was_hidden_shows_what_changed_meanwhile():
    async with running("pwsh", "1") as ui:
        await ui.press("f4 1 f2")
        assert f"SLIMMED {ui.comparison.painter.slimmed.stats['tokensOut']:,}" in ui.screen
        assert f"budget {ui.comparison.painter.slimmed.verdict.budget:,}" in ui.screen
        await ui.press("f3 ] f2 4 f3")
        assert ui.screen.count(f"{ui.state.forecast.totals.tokensOut:,}") == 2


async def test_new_results_and_an_edited_config_appear(tmp_path):
    config, log = make_home(tmp_path), DshLog()
    log.step("\n".join(chatter()), command="first")
    log.save(tmp_path)
    async with running("--home", tmp_path) as ui:
        await ui.press(">")
        log.step("ok", command="second")
        log.save(tmp_path)
        config.write_text(INSERT + override("{maxResultTokens: 700}"))
        await ui.follow_until(lambda: "second" in ui.screen)
        assert ui.state.forecast.totals.results == 2
        assert ui.state.settings.changes() == {"maxResultTokens": 700, "readMaxResultTokens": 6000}
        shutil.rmtree(tmp_path / "sessions")
        await ui.follow_until(lambda: ui.state.forecast.totals.results == 0)


async def test_export_writes_the_comparison(tmp_path):
    async with running("pwsh", "1") as ui:
        await ui.press("x")
        await ui.answer(str(tmp_path / "page.html"))
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert html.escape(ui.subject.name) in page
