"""What each step of `once` does, in the forms of every agent."""

import json

import pytest

import slimtui
from slimtui.engines.result import Fate, Reason, Target
from tests.engines.once.sessions import (
    BETWEEN,
    ONCE,
    REMINDER,
    Session,
    arrows,
    code_mode,
    codex,
    dsh,
    editor,
    grep,
    markers_in,
    nl,
    program,
    references_in,
    tabs,
)

LINES = program(120)
HINT = "read the file again to see them"
FOLDER = "/home/ada/shop/src/orders/"


@pytest.mark.parametrize(
    ("form", "tool", "command"),
    [
        (arrows, "read", ""),
        (tabs, "read", ""),
        (dsh, "read", ""),
        (editor, "str_replace_editor", "view"),
        (lambda lines, first: codex(nl(lines, first)), "read", "nl -ba a.py"),
    ],
)
@pytest.mark.parametrize("ending", ["", "\r"])
def test_a_read_keeps_its_lines_and_envelope_and_loses_its_numbers(form, tool, command, ending):
    lines = [line + ending for line in LINES]
    text = form(lines, 95)
    slimmed = Session().call(text, tool, command, "/w/a.py")
    served = slimmed.text.split("\n")
    assert markers_in(slimmed.text) == ["«lines 95-214 follow»", "«line 140»", "«line 185»"]
    start = served.index("«lines 95-214 follow»")
    assert [line for line in served[start : start + 123] if "«" not in line] == lines
    assert served[served.index("«line 140»") + 1] == lines[45]
    assert served[:start] + served[start + 123 :] == [
        line for n, line in enumerate(text.split("\n")) if not start <= n < start + 120
    ]
    assert set(slimmed.saved_by_step) == {"lineNumbers"}


def test_anchors_are_never_further_apart_than_asked():
    slimmed = Session(anchorEvery=10).read(arrows([f"value {n}" for n in range(35)]))
    assert markers_in(slimmed.text)[1:] == ["«line 11»", "«line 21»", "«line 31»"]


@pytest.mark.parametrize("command", ["cat table.tsv", "psql -c 'select id, name from t'"])
def test_a_column_of_numbers_in_data_stays(command):
    text = "".join(f"{n:>6}\trow number {n}\n" for n in range(1, 90))
    assert not Session().call(text, command=command).changed
    assert not Session().call(tabs(LINES), "read", command, "/w/table.tsv").changed


def test_a_second_read_is_one_reference():
    session = Session()
    session.read(arrows(LINES))
    slimmed = session.read(arrows(LINES))
    assert slimmed.text == (
        f"«lines 1-120»\n{LINES[0]}\n"
        f"«lines 2-119 match an earlier read of /w/a.py, {BETWEEN}; {HINT}»\n{LINES[-1]}{REMINDER}"
    )
    assert [span.target for span in references_in(slimmed)] == [Target("c0", 1, 119)]
    assert slimmed.is_lossless
    assert slimmed.stats["omittedLines"] == 0


def test_a_read_after_an_edit_shows_the_change_in_its_surroundings():
    session = Session()
    session.read(tabs(LINES))
    session.edit(LINES[50], "    first = 1\n    second = 2")
    slimmed = session.read(tabs([*LINES[:50], "    first = 1", "    second = 2", *LINES[51:]]))
    assert slimmed.text.split("\n")[2:] == [
        f"«lines 2-49 match an earlier read of /w/a.py, {BETWEEN}; {HINT}»",
        LINES[49],
        "    first = 1",
        "    second = 2",
        LINES[51],
        f"«lines 54-120 match an earlier read of /w/a.py, {BETWEEN}»",
        LINES[-1],
    ]


def test_a_read_refers_to_the_agents_own_write_and_edit():
    session = Session()
    added = program(30, seed=1)
    session.edit("", "\n".join(LINES))
    session.edit(LINES[-1], "\n".join(added))
    session.edit("x", "y")
    slimmed = session.read(tabs([*LINES[:-1], *added]))
    assert [span.output[0].split(";")[0] for span in references_in(slimmed)] == [
        f"«lines 2-118 match what you wrote to /w/a.py, {BETWEEN}",
        f"«lines 121-148 match what you wrote to /w/a.py, {BETWEEN}»",
    ]
    assert references_in(slimmed)[1].target == Target("c1", 1, 29, is_written=True)


@pytest.mark.parametrize("other", ["/w/b.py", "/elsewhere/a.py"])
def test_a_read_never_refers_to_another_file(other):
    session = Session()
    session.read(tabs(LINES), other)
    session.edit("", "\n".join(LINES), other)
    assert not references_in(session.read(tabs(LINES)))


def test_a_hosts_echo_of_a_write_is_left_out():
    notice = "The file /w/a.py has been updated. Here's the result of running `cat -n`:"
    slimmed = Session().edit("", "\n".join(LINES), text=f"{notice}\n{nl(LINES)}")
    assert slimmed.text.startswith(f"{notice}\n")
    assert "«lines 2-119 match what you wrote to /w/a.py" in slimmed.text
    assert slimmed.saved_by_step["editEchoes"] > 0.9 * slimmed.stats["tokensIn"]


@pytest.mark.parametrize(
    "folder", [FOLDER, "C:\\Users\\小明\\My Shop\\src\\", "packages/shop-2-go/src/orders/"]
)
def test_hits_are_grouped_under_their_file_and_a_folder_is_said_once(folder):
    text = "\n".join(grep(f"{folder}{name}", LINES, [1, 10, 19]) for name in ("a.py", "b.py"))
    slimmed = Session().call(text, "grep")
    rows = [f"{n}:{LINES[n - 1]}" for n in (1, 10, 19)]
    assert slimmed.text.split("\n") == [
        f"«6 search lines follow; paths are under {folder}»",
        "«in a.py»",
        *rows,
        "«in b.py»",
        *rows,
    ]
    assert set(slimmed.saved_by_step) == {"searchHits"}


def test_lines_around_a_hit_lose_their_numbers_and_are_all_shown():
    session = Session()
    session.read(tabs(LINES), f"{FOLDER}a.py")
    slimmed = session.call(grep(f"{FOLDER}a.py", LINES, [40], around=20), command="rg -nC20 x")
    hit = [f"40:{LINES[39]}", "«lines 41-60 follow»"]
    assert slimmed.text.split("\n")[2:] == [
        "«lines 20-39 follow»",
        *LINES[19:39],
        *hit,
        *LINES[40:60],
    ]


def test_one_file_spelled_two_ways_has_one_heading():
    rows = grep(f"{FOLDER}a.py", LINES, [40], around=3).split("\n")
    rows[3] = rows[3].removeprefix("/home/ada/shop/")
    assert markers_in(Session().call("\n".join(rows), "grep").text)[1:] == [f"«in {FOLDER}a.py»"]


def test_a_file_whose_name_starts_with_a_number_is_no_line_number():
    names = [f"{n}-a-chapter-with-a-long-name.md" for n in range(1, 7)]
    slimmed = Session().call("\n".join(grep(name, LINES, [1, 10, 19]) for name in names), "grep")
    assert markers_in(slimmed.text)[1:] == [f"«in {name}»" for name in names]


@pytest.mark.parametrize(
    "path", ["lib/pkg-1.2-3-x/a.c", "\\\\?\\C:\\w\\a.cs", "w/a.c++", "logs/a.log.1"]
)
def test_a_heading_is_the_whole_path(path):
    text = grep(path, program(200), range(3, 200, 10), around=1)
    assert markers_in(Session().call(text, "grep").text)[1:] == [f"«in {path}»"]


@pytest.mark.parametrize(
    "line", ["10.0.0.200:{}: refused by the peer", "bin/deploy-{}-  echo see tools/a.py:10: there"]
)
def test_what_only_looks_like_a_hit_gets_no_heading(line):
    odd = "\n".join(line.format(number) for number in range(1, 20))
    hits = grep("src/shop/cart.py", program(200), range(3, 200, 10))
    assert Session().call(f"{hits}\n{odd}", "grep").text.endswith(f"\n{odd}")


def test_select_string_is_a_search():
    path = "C:\\Users\\ada\\shop\\src\\orders\\a.py"
    rows = [f"{'>' if n == 5 else ' '} {path}:{n}:{LINES[n]}\r" for n in range(3, 8)]
    text = "\n".join(["\r", *rows, "\r", ""])
    slimmed = Session().call(text, "pwsh", "Select-String price *.py -Context 2")
    assert slimmed.text.split("\n")[2:6] == [
        f"«in {path}»",
        f"3-{LINES[3]}\r",
        f"4-{LINES[4]}\r",
        f"5:{LINES[5]}\r",
    ]


def test_dshs_hits_lose_their_word_before_the_number():
    rows = [f"Line {n}: {LINES[n]}" for n in range(1, 61)]
    slimmed = Session().call("\n".join(["Found 60 matches", "", "shop/a.py", *rows]), "grep")
    assert slimmed.text.split("\n")[:5] == [
        "Found 60 matches",
        "",
        "shop/a.py",
        '«the next 60 lines each start with "Line "»',
        f"1: {LINES[1]}",
    ]


def test_a_compilers_messages_are_not_grouped():
    text = "\n".join(f"{FOLDER}a.c:{n}:5: error: unknown name" for n in range(1, 30))
    assert not Session().call(text, command="make 2>&1 | grep error").changed


def test_a_list_of_paths_names_its_folder_once_if_asked():
    text = "\n".join([*(f"{FOLDER}{n}.py" for n in range(30)), "(Results are truncated.)"])
    assert not Session().call(text, "glob").changed
    served = Session(commonPrefixes=True).call(text, "glob").text.split("\n")
    assert served[:2] == [f'«the next 30 lines each start with "{FOLDER}"»', "0.py"]
    assert served[-1] == "(Results are truncated.)"


def test_equal_lines_are_counted():
    slimmed = Session().call("start\n" + "waiting for the lock\n" * 500 + "done")
    marker = "«output lines 3-501 repeat the line above, 499 more times»"
    assert slimmed.text == f"start\nwaiting for the lock\n{marker}\ndone"
    assert slimmed.spans[1].target == Target("", 1, 2)


def test_a_block_that_recurs_is_given_once_and_a_later_read_is_still_one_reference():
    session = Session()
    lines = [*LINES[:60], *LINES[9:27], *LINES[60:]]
    slimmed = session.read(tabs(lines))
    assert f"«line 10»\n{'\n'.join(LINES[9:27])}\n«line 28»" in slimmed.text
    assert f"{LINES[59]}\n«lines 61-78 repeat lines 10-27»\n{LINES[60]}" in slimmed.text
    session.edit("x", "y")
    assert len(session.read(tabs(lines)).text.split("\n")) == 4


def test_colours_and_progress_frames_go_and_an_error_that_was_drawn_over_stays():
    frames = "".join(f"\x1b[32mfetching {n}% [{'#' * (n // 10)}]\x1b[0m\r" for n in range(101))
    text = f"Exit code 1\n{frames}\nerror: disk full at 3%\rretrying 4%\rretrying 5%\nend"
    slimmed = Session().call(text, command="npm install")
    assert slimmed.text.split("\n") == [
        "Exit code 1",
        "«3 lines follow, without colour codes and progress redraws»",
        "fetching 100% [##########]\r",
        "error: disk full at 3%\rretrying 4%\rretrying 5%",
        "end",
    ]
    assert set(slimmed.saved_by_step) == {"colourCodes", "redraws"}


def test_colours_stay_in_a_file_and_where_they_carry_the_meaning():
    text = "\n".join(f"\x1b[31mold {n}\x1b[m\x1b[32mnew {n}\x1b[m" for n in range(60))
    assert not Session().call(text, "read", "cat a.log", "/w/a.log").changed
    assert not Session().call(text, command="git diff --color-words").changed


def test_records_that_end_in_carriage_returns_are_no_redraws():
    assert not Session().call("".join(f"{n},{n * 7}\r" for n in range(400))).changed


def test_an_unnumbered_read_in_codex_refers_by_position():
    session = Session()
    session.call(codex("\n".join(LINES)), "read", "cat a.py", "/w/a.py")
    session.edit("x", "y")
    slimmed = session.call(codex("\n".join(LINES[30:90])), "read", "sed -n 31,90p a.py", "/w/a.py")
    assert slimmed.text == codex(
        f"{LINES[30]}\n«output lines 7-63 match an earlier read of /w/a.py, {BETWEEN}; {HINT}»"
        f"\n{LINES[88]}\n{LINES[89]}"
    )


def test_code_mode_output_is_slimmed_inside_its_json():
    session = Session()
    blocks = ["Script completed\nWall time 0.1 seconds\nOutput:\n", code_mode(nl(LINES))]
    first = session.call(blocks, "read", "nl -ba a.py", "/w/a.py")
    assert first.blocks[0] == blocks[0]
    assert json.loads(first.blocks[1])["output"].startswith(f"«lines 1-120 follow»\n{LINES[0]}\n")
    second = session.call(blocks, "read", "nl -ba a.py", "/w/a.py")
    assert {**json.loads(second.blocks[1]), "output": ""} == json.loads(code_mode(""))
    assert [span.target for span in references_in(second)] == [Target("c0", 4, 5)]
    assert ONCE.recognise(second.blocks)


def _with_everything_to_save(**options):
    session = Session(**options)
    session.read(tabs(LINES))
    results = [
        session.read(tabs([*LINES, *program(30, 2), "end", *program(30, 2)]), arguments=2),
        session.edit("", "\n".join(program(40, 3)), "/w/b.py", nl(program(40, 3))),
        session.call(grep(f"{FOLDER}c.py", program(90, 4), range(1, 90, 2)), "grep"),
        session.call("\x1b[1mbold\x1b[0m\n" * 90),
        session.call("".join(f"fetching {n}/90\r" for n in range(91)), command="fetch"),
        session.call("\n".join(f"{FOLDER}{n}.py" for n in range(30)), command="ls"),
    ]
    return {step for result in results for step, saved in result.saved_by_step.items() if saved > 0}


STEPS = [
    option.key for option in ONCE.options if type(option.default) is bool and "." not in option.key
]


@pytest.mark.parametrize("step", STEPS)
def test_each_step_has_its_own_saving_and_switch(step):
    assert _with_everything_to_save(commonPrefixes=True) == set(STEPS)
    without = _with_everything_to_save(**{"commonPrefixes": True, step: False})
    assert without == set(STEPS) - {step}


def test_each_line_has_focuss_heat_and_a_reason():
    session = Session()
    session.read(arrows(LINES))
    text = arrows([*LINES, *program(20, 1)])
    slimmed = session.read(text, arguments=2)
    focus = slimtui.slim(text, tool="read")
    assert slimmed.heat() == focus.heat()
    reports = [slimmed.explain(line) for line in (5, 130, 142)]
    assert [(report.fate, report.reason) for report in reports] == [
        (Fate.REFERENCED, Reason.SEEN),
        (Fate.REWRITTEN, Reason.REDUCED),
        (Fate.KEPT, Reason.ENVELOPE),
    ]
    assert reports[0].rule == "the model already has it, from an earlier call"
