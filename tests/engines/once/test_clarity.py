"""`once` changes no data, names its sources plainly, and shows what a check is for."""

import json
import re
from pathlib import Path

import pytest

import slimtui
from slimtui.engines import recognise
from slimtui.engines.context import Exchange
from slimtui.engines.host import Host
from tests.engines.once.sessions import (
    Session,
    dsh,
    grep,
    markers_in,
    nl,
    program,
    references_in,
    tabs,
)

LINES = program(120)
RATES = [f"rate_{n} = lookup_rate(zone, tier={n})" for n in range(60)]
FRAMES = "".join(f"Receiving objects: {n:3}% ({n}/100)\r" for n in range(101))


@pytest.mark.parametrize(
    "row",
    [
        "1/{n}/2026,102.50",
        "{n}/100,sold",
        "north;{n}%",
        "north\t{n}%",
        "{n}%",
        "share {m}%",
        "disk {n} holds 5 MB",
        "### note {n}",
        "Invoice {n}/100 paid {m}.50 EUR",
        "percentile {n}% {m} ms",
        "第{n}/100期 还款 {m}元",
    ],
)
def test_rows_that_end_in_carriage_returns_are_no_progress_frames(row):
    text = "".join(row.format(n=n, m=n * 37 % 101) + "\r" for n in range(1, 101))
    assert not Session().call(text, command="cat prices.csv").changed


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        (FRAMES, "bash"),
        ("\n".join(f"\x1b[1m{line}\x1b[0m" for line in RATES), "bash"),
        ("waiting for the lock\n" * 90, "bash"),
        ("\n".join([*RATES, "end", *RATES]), "bash"),
        (grep("src/shop/orders/cart.py", LINES, [40, 80], around=9), "grep"),
    ],
)
def test_whatever_a_step_removed_the_same_call_again_gives_whole(text, tool):
    session = Session()
    assert session.call(text, tool).changed
    assert session.call(text, tool).text == text


@pytest.mark.parametrize(
    ("tool", "command"),
    [("mcp__db__query", ""), ("bash", ""), ("bash", "cat nl_rates.tsv"), ("bash", "grep nl x")],
)
def test_ids_in_a_table_are_no_line_numbers(tool, command):
    text = "    id\tname\n" + nl(RATES, 4711)
    assert not Session().call(text, tool, command).changed


def test_a_read_has_no_line_numbers_where_the_agent_prints_none():
    assert not Session(Host(numbered_tools=())).read(tabs(RATES, 4711)).changed


@pytest.mark.parametrize(
    ("tool", "command"), [("bash", "grep sales years.txt"), ("bash", "grep -n x y"), ("grep", "")]
)
def test_years_in_a_search_are_no_line_numbers(tool, command):
    rows = [f"{year}-12-31 sales were closed for the year" for year in range(1970, 2026)]
    assert not Session().call("\n".join([*rows, "12:30 sales"]), tool, command).changed


def test_numbers_stay_in_a_search_that_was_not_asked_for_any():
    text = grep("", LINES, [40], around=20)
    assert not Session().call(text, command="grep -C20 stock table.txt").changed
    assert Session().call(text, command="grep -C20 'a|b' -n table.txt").changed


def test_a_reference_tells_files_of_one_name_apart():
    session = Session()
    session.read(tabs(LINES), "/w/shop/api/v1/config.py")
    session.read(tabs(program(120, 1)), "/w/shop/web/v1/config.py")
    slimmed = session.read(tabs(LINES), "/w/shop/api/v1/config.py")
    assert " an earlier read of api/v1/config.py, " in slimmed.text


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_reference_never_spans_lines_that_another_read_shows_otherwise(is_pruned):
    session = Session()
    session.read(tabs(LINES))
    last = session.earlier[0]
    other = tabs([*LINES[:60], "    changed = True", *LINES[61:90]])
    session.earlier.append(Exchange(last.origin, last.call._replace(id="x"), [other], is_pruned))
    session.originals["x"] = [other], last.call
    spans = references_in(session.read(tabs(LINES), arguments=2))
    assert [(span.start, span.stop) for span in spans] == [(1, 59), (61, 119)]


def test_the_lines_around_a_reference_stand_only_once_in_its_source():
    session = Session()
    lines = ["    if err != nil {", *RATES[:30], "    if err != nil {", *RATES[30:], "}", "}"]
    session.read(tabs(lines))
    served = session.read(tabs(lines)).text.split("\n")
    assert served[1:3] + served[4:] == [*lines[:2], *lines[-3:]]


def test_a_short_read_refers_to_one_call_only():
    session = Session()
    for start in (0, 15, 40):
        session.edit("x", "\n".join(RATES[start : start + 15 + 10 * (start == 15)]))
    assert [span.target.call_id for span in references_in(session.read(tabs(RATES[:55])))] == ["c1"]


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("cd /home/dev/shop && python dump_rates.py", "python dump_rates.py"),
        ("export A=1; B=2 ./dump --all", "dump --all"),
        (f"git add {'x' * 90} && git diff --cached", "git add, git diff"),
        ("python - <<E\n" + "\n".join(RATES), "bash"),
    ],
)
def test_a_command_is_named_by_all_the_programs_that_may_have_printed_the_lines(command, label):
    session = Session()
    session.call("\n".join(RATES), command=command)
    assert f" an earlier result ({label}), " in session.call("\n".join(RATES), command="x").text


@pytest.mark.parametrize(
    "form", [tabs, "\n".join, lambda lines: "\n".join(f"++{x}" for x in lines)]
)
def test_conflict_markers_are_always_shown(form):
    conflict = ["<<<<<<< HEAD", *RATES[:9], "||||||| base", "=======", *RATES[:9], ">>>>>>> main"]
    text = form([*LINES[:60], *conflict, *LINES[60:], *conflict])
    session = Session()
    session.read(text)
    session.edit("x", "y")
    slimmed = session.read(text)
    assert references_in(slimmed)
    assert [slimmed.text.count(7 * sign) for sign in "<|=>"] == [2, 2, 2, 2]


@pytest.mark.parametrize("form", [tabs, dsh])
def test_a_read_says_where_lines_are_gone_and_where_the_file_now_ends(form):
    session = Session()
    session.read(form(RATES))
    served = session.read(form([*RATES[3:20], *RATES[21:40]])).text
    assert f"«changed: 3 lines that you saw here before are gone»\n{RATES[3]}\n" in served
    assert f"{RATES[19]}\n«changed: 1 line that you saw here before is gone»\n{RATES[21]}" in served
    assert f"{RATES[39]}\n«changed: it now ends here" in served


def test_a_read_of_some_lines_does_not_say_that_the_others_are_gone():
    session = Session()
    session.read(tabs(RATES))
    slimmed = session.read(tabs(RATES[10:40], 11), arguments="offset 11")
    assert references_in(slimmed)
    assert "changed" not in slimmed.text


@pytest.mark.parametrize("command", ["cat rates.py", "sed -n '1,20p;24,40p' rates.py"])
def test_another_call_says_what_it_lacks_without_calling_it_a_change(command):
    written = {"path": "/w/rates.py", "new_text": "\n".join(RATES)}
    text = "\n".join([*RATES[:20], *RATES[23:40]])
    served = slimtui.slim(text, "once", command=command, context=[written]).text
    assert f"«3 lines that you saw here before are absent»\n{RATES[23]}\n" in served
    assert served.endswith("«this result ends here, where more lines followed before»")
    assert recognise([served]).engine == "once"


def test_a_read_without_numbers_says_that_its_first_lines_are_gone():
    session = Session(Host(numbered_tools=()))
    session.read("\n".join(RATES))
    served = session.read("\n".join(RATES[10:])).text
    assert served.startswith("«changed: 10 lines that you saw here before are gone»")


@pytest.mark.parametrize(
    "command",
    [
        "bash -lc 'cd /w && git diff'",
        "git -C 'my shop' --no-pager diff",
        "env -i LANG=C git diff",
        'pwsh -NoProfile -Command "Push-Location w; git diff; Pop-Location"',
    ],
)
def test_a_command_is_named_and_exempted_whatever_leads_up_to_it(command):
    text, rules = "\n".join(RATES), {"commandBudgets": ["git diff=none"]}
    named = slimtui.slim(text, "once", command="ls", context=[{"text": text, "command": command}])
    assert "an earlier result (git diff)" in named.text
    for options, is_changed in (({}, True), (rules, False)):
        slimmed = slimtui.slim(text, "once", "bash", command, options, context=[named, text])
        assert slimmed.changed == is_changed


def test_lines_that_the_agent_replaced_are_shown_if_they_are_back():
    session = Session()
    session.read(tabs(LINES))
    session.edit(LINES[50], "    fixed = True")
    assert LINES[50] in session.read(tabs(LINES)).text


def test_follow_is_said_only_of_lines_that_all_follow():
    session = Session()
    assert markers_in(session.read(tabs(LINES)).text)[0] == "«lines 1-120 follow»"
    assert markers_in(session.read(tabs(LINES)).text)[0] == "«lines 1-120»"


@pytest.mark.parametrize(
    ("options", "exempt"),
    [
        ({}, ""),
        ({"commandBudgets": ["git diff=none"]}, "diff"),
        ({"toolBudgets": ["Read=none"]}, "read"),
        ({"pathBudgets": ["data/*.CSV=none"]}, "read cat"),
        ({"pathBudgets": ["ata/*.csv=none"]}, ""),
    ],
)
def test_a_tool_command_or_path_can_be_exempted(options, exempt):
    session = Session(**options)
    results = {
        "diff": session.call("same line\n" * 90, command="cd shop && git diff HEAD"),
        "read": session.read(tabs(LINES), "c:\\shop\\data\\rates.csv"),
        "cat": session.call("same row\n" * 90, command="cat ./data/rates.csv"),
    }
    assert [name for name, result in results.items() if not result.changed] == exempt.split()


def test_a_path_has_a_budget_of_its_own_in_focus_too():
    options = {"pathBudgets": ["*.py=100"]}
    assert slimtui.slim(tabs(LINES), tool="read", path="a.py", options=options).changed
    assert not slimtui.slim(tabs(LINES), tool="read", path="a.go", options=options).changed


def test_a_line_that_the_user_keeps_is_never_behind_a_marker():
    session = Session(keepLines=[re.escape(RATES[30])])
    session.read(tabs(RATES))
    assert RATES[30] in session.read(tabs(RATES)).text


SERVED_BY_0_2_0 = json.loads(Path(__file__).with_name("served_by_0_2_0.json").read_text("utf-8"))


@pytest.mark.parametrize("text", SERVED_BY_0_2_0)
def test_the_markers_of_version_0_2_0_are_recognised(text):
    engine, notes = recognise([text])
    assert engine == "once"
    assert (notes == ("full text: /data/1/block-0.txt",)) == ("full text" in text)
