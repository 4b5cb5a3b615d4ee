import html
import random
import shutil

import pytest

from slimtui.agents.homes import DEMO
from slimtui.ui.actions import ACTIONS, AppAction
from tests.agents.dsh_homes import INSERT, make_home, override
from tests.awkward import awkward_home
from tests.ledger.audits import chatter
from tests.stores.dsh_log import DshLog
from tests.ui.driving import running


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "home")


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
        assert all(word in ui.screen for word in ("of the bill", "Spent", "Next: slimtui"))
        await ui.press("right right")
        group = ui.main.tab.table.row
        await ui.press("enter")
        assert {row.call.tool for row in ui.inspector.results.rows} == {group.name}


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
        assert ui.state.audit.totals.blindEdits == 0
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
        assert "first sent at step" in ui.screen


async def test_a_tab_that_was_hidden_shows_what_changed_meanwhile():
    async with running("pwsh", "1") as ui:
        await ui.press("f3 1 f2")
        assert f"SLIMMED {ui.comparison.painter.slimmed.stats['tokensOut']:,}" in ui.screen
        assert f"budget {ui.comparison.painter.slimmed.verdict.budget:,}" in ui.screen
        await ui.press("f3 ] f2 4 f3")
        assert ui.screen.count(f"{ui.state.audit.totals.tokensOut:,}") == 2


async def test_new_results_and_an_edited_config_appear(tmp_path):
    config, log = make_home(tmp_path), DshLog()
    log.step("\n".join(chatter()), command="first")
    log.save(tmp_path)
    async with running("--home", tmp_path) as ui:
        await ui.press(">")
        log.step("ok", command="second")
        log.save(tmp_path)
        config.write_text(INSERT + override("{maxResultTokens: 700}"))
        ui.main.controller.reload()
        await ui.settle()
        assert "second" in ui.screen
        assert ui.state.audit.totals.results == 2
        assert ui.state.settings.changes() == {"maxResultTokens": 700, "readMaxResultTokens": 6000}
        shutil.rmtree(tmp_path / "sessions")
        ui.main.controller.reload()
        await ui.settle()
        assert ui.state.audit.totals.results == 0


async def test_export_writes_the_comparison(tmp_path):
    async with running("pwsh", "1") as ui:
        await ui.press("x")
        await ui.answer(str(tmp_path / "page.html"))
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert html.escape(ui.subject.name) in page


@pytest.mark.parametrize(
    ("store", "size"), [("awkward", (80, 24)), ("demo", (140, 35)), ("empty", (30, 8))]
)
async def test_no_run_of_keys_breaks_the_app(tmp_path, monkeypatch, store, size):
    monkeypatch.chdir(tmp_path)
    home = tmp_path / "home"
    make_home(home)
    homes = {"awkward": lambda: awkward_home(home), "demo": lambda: DEMO, "empty": lambda: home}
    keys = [a.default_keys[0] for a in ACTIONS.values() if a.id not in ("quit", "palette")]
    chance = random.Random(store)
    async with running("--home", homes[store](), size=size) as ui:
        for key in chance.sample(keys, len(keys)):
            await ui.press(key)
            if ui.app.screen is not ui.main:
                await ui.press("escape")
        assert ui.app.is_running
        assert len(ui.rows) == size[1]
