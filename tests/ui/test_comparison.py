"""What the inspector shows of single lines, and what it offers for them."""

import re

import pytest

from slimtui.commands.main import main
from slimtui.engines.result import Fate, Reason
from slimtui.report.comparison.signs import SIGNS
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.inspector.prefix import find_shared_prefix
from slimtui.ui.themes import load_palette, theme_files
from tests.ui.driving import running
from tests.ui.shop import CART, CAUSE, TAX

PLUGIN = ("--engine", "token-slimmer")
PATH = r"C:\Users\lee\shop\logs\service.log"
HITS = [f"{PATH}:{n}:2026-03-09T08:{n % 60:02}:07Z GET /cart/{n} took {n % 9}ms" for n in range(99)]


def fate(ui):
    return ui.comparison.row.span.fate


async def test_a_result_opens_at_its_first_finding_and_offers_priced_ways_to_keep_it(shop):
    async with running("bash", "1", *PLUGIN) as ui:
        assert (ui.cursor_text, fate(ui)) == (CAUSE, Fate.OMITTED)
        assert "! 175" in ui.screen
        assert "would keep this line" in ui.screen
        await ui.press("K")
        assert ui.state.settings == ui.state.configured
        assert "Raise the budget of every result: maxResultTokens=" in ui.screen
        offer = next(row for row in ui.rows if "Switch engine" in row or "Raise the" in row)
        await ui.press("enter")
        assert f"saves {ui.state.forecast.totals.bill_share:.1%}" in offer
        assert (ui.cursor_text, fate(ui)) == (CAUSE, Fate.KEPT)
        assert "would keep this line" not in ui.screen
        await ui.press("K")
        assert "has this line already" in ui.notices[-1]


async def test_a_selected_dropped_line_is_not_grey(shop):
    async with running("bash", "1", *PLUGIN) as ui:
        await ui.press("down")
        text = ui.cursor_text[-34:]
        assert fate(ui) is Fate.OMITTED
        assert ui.style_of(text).color == load_palette("dark")["text"].color
        await ui.press("up")
        assert ui.style_of(text).color == load_palette("dark")["omitted"].color


async def test_enter_unfolds_one_omission_and_folds_it_again(shop):
    async with running("bash", "1", *PLUGIN) as ui:
        await ui.press("g ] ] ] ] down")
        while ui.comparison.row.lines == 1:
            await ui.press("] down")
        hidden = ui.comparison.painter.text.lines[ui.comparison.line + 1][-40:]
        assert hidden not in ui.screen
        await ui.press("enter")
        assert hidden in ui.screen
        await ui.press("enter")
        assert hidden not in ui.screen


async def test_lines_like_this_can_always_be_kept(shop):
    async with running("bash", "1", "--engine", "focus") as ui:
        await ui.press("g ]")
        line = ui.cursor_text
        assert fate(ui) is Fate.OMITTED
        assert "M always keep  B own budget" in ui.rows[-1]
        await ui.press("M")
        assert "latency" in ui.app.screen.query_one("Input").value
        await ui.answer("(")
        assert "not a regular expression" in ui.screen
        await ui.answer(line.split()[3])
        assert (ui.cursor_text, fate(ui)) == (line, Fate.KEPT)


async def test_a_command_gets_a_budget_of_its_own_or_none(shop):
    async with running("bash", "1", "--engine", "focus") as ui:
        await ui.press("B")
        await ui.answer("none")
        assert ui.state.settings["commandBudgets"] == ("cat=none",)
        assert not ui.comparison.painter.slimmed.changed
        assert "a budget of its own" in ui.screen
        await ui.press("B")
        await ui.answer("")
        assert ui.state.settings == ui.state.configured


async def test_an_engine_that_cannot_be_steered_names_those_that_can(shop):
    async with running("bash", "1", *PLUGIN) as ui:
        await ui.press("M")
        assert "focus" in ui.notices[-1]


async def test_enter_follows_a_reference_and_escape_comes_back(shop):
    async with running("read") as ui:
        first_read = ui.subject.result
        await ui.press(".")
        second_read, line = ui.subject.result, ui.comparison.line
        text = ui.comparison.painter.text.body(line)
        assert fate(ui) is Fate.REFERENCED
        await ui.press("enter")
        assert ui.subject.result is first_read
        assert ui.comparison.line == line + 40
        assert CART[ui.comparison.line] == text
        await ui.press("escape")
        assert (ui.subject.result, ui.comparison.line) == (second_read, line)


async def test_a_reference_to_written_text_opens_that_text(shop):
    async with running("read") as ui:
        await ui.press(". .")
        line = ui.comparison.line
        await ui.press("enter")
        assert (ui.subject.kind, ui.cursor_text) == ("Write", TAX[line])


@pytest.mark.parametrize("theme", theme_files())
def test_referenced_rewritten_and_omitted_lines_differ_in_every_theme(theme):
    palette = load_palette(theme)
    assert len({palette[role].color for role in ("referenced", "rewritten", "omitted")}) == 3


async def test_referenced_and_rewritten_lines_have_their_own_signs_in_ascii(shop):
    async with running("read", "--ascii", size=(80, 24)) as ui:
        await ui.press(".")
        signs = {row[7] for row in ui.rows[3:17] if row[:6].strip().isdecimal()}
        assert signs == {"@", "%"}


async def test_a_read_shows_the_numbers_of_its_file_once(shop):
    async with running("read", *PLUGIN, size=(80, 24)) as ui:
        await ui.press(". :")
        await ui.answer("45")
        (row,) = (row for row in ui.rows if "def price_11(" in row)
        assert row.split()[0] == "45"
        assert row.count("45") == 1
        assert "Line 45 " in ui.screen


async def test_the_list_shows_the_end_of_a_path_from_the_project(shop):
    async with running("read") as ui:
        assert "/srv/shop" not in ui.screen
        assert "Read shop/orders/cart.py" in ui.screen
    async with running("read", size=(40, 24)) as ui:
        await ui.press("tab")
        assert "…" in ui.rows[3]
        assert "cart.py" in ui.rows[3]


async def test_a_shared_prefix_is_folded_and_named(tmp_path):
    (tmp_path / "hits").write_text("\n".join(HITS))
    async with running("--file", tmp_path / "hits") as ui:
        assert ui.screen.count(PATH) == 1
        assert "…:0:2026-03-09T08:00:07Z GET /cart/0 took 0ms" in ui.screen
        await ui.press("^")
        assert ui.screen.count(PATH) > 20
        await ui.press("^ /")
        await ui.answer("lee")
        assert ui.screen.count(PATH) > 20


def test_printing_folds_the_prefix_too(tmp_path, capsys):
    (tmp_path / "hits").write_text("\n".join(HITS))
    main(["inspect", "--file", str(tmp_path / "hits"), "--print"])
    assert capsys.readouterr().out.count(PATH) == 1


@pytest.mark.parametrize(
    "lines",
    [
        HITS[:5],
        HITS[:50] + [f"other {n}" for n in range(50)],
        ["all lines are one and the same"] * 20,
        [f"{' ' * 40}line_{n}" for n in range(20)],
    ],
    ids=["few", "half", "equal", "indented"],
)
def test_what_is_no_shared_prefix(lines):
    assert find_shared_prefix(NumberedText(lines)) is None


@pytest.mark.parametrize(
    ("lines", "prefix"),
    [
        ([*HITS, "Access is denied"], PATH),
        ([line.split(":", 3)[3] for line in HITS], "2026-03-09T"),
        ([f"src/shop/orders/item_{n}.py" for n in range(20)], "src/shop/orders/"),
    ],
)
def test_a_fold_never_ends_inside_a_word_or_a_time(lines, prefix):
    assert find_shared_prefix(NumberedText(lines)).text == prefix


async def test_what_once_takes_out_of_a_line_is_marked_and_not_folded(tmp_path):
    (tmp_path / "hits").write_text("\n".join(HITS))
    async with running(
        "--file", tmp_path / "hits", "--engine=once", "--command=grep -rn GET ."
    ) as ui:
        removed = load_palette("dark")["removed"].bgcolor
        assert "stands for" not in ui.screen
        await ui.press("down down down")
        assert ui.style_of(f"{PATH}:9:").bgcolor == removed
        assert ui.style_of("9:2026-03-09T08:09").bgcolor != removed
        assert "abc removed" in ui.screen
        assert not re.search(r"importance -?\d", ui.screen)


async def test_the_signs_in_view_have_a_legend(shop):
    async with running("bash", "1", *PLUGIN, size=(80, 24)) as ui:
        (legend,) = (row for row in ui.rows if "▁▄█ importance" in row)
        assert all(key in legend for key in ("! finding", "E error", "- no room"))
        assert "opening" not in legend


def test_every_reason_has_a_sign():
    assert set(SIGNS) == set(Reason)


async def test_a_match_far_along_a_folded_line_is_in_view(tmp_path):
    (tmp_path / "hits").write_text("\n".join([*HITS, f"{HITS[0]} {'and so on ' * 20}needle"]))
    async with running("--file", tmp_path / "hits") as ui:
        await ui.press("\\")
        await ui.answer("text:needle")
        assert "so on needle" in ui.screen


async def test_a_marker_above_the_first_line_is_in_view(shop):
    async with running("read", "1") as ui:
        assert ui.comparison.painter.slimmed.text.split("\n")[0] in ui.screen
