"""What `once` promises, case by case and as seeded properties."""

import json
import random
import tarfile

import pytest

import slimtui
from slimtui.agents.opening import open_store
from slimtui.engines import recognise
from slimtui.engines.context import CallDetails, Context, Exchange
from slimtui.engines.once.inverse import rebuild
from slimtui.engines.once.sources import MOST_CALLS_BACK
from slimtui.engines.result import Fate
from slimtui.errors import SlimtuiError
from slimtui.stores.replay import results_in_context
from tests.awkward import LINES as AWKWARD_LINES
from tests.engines.once.sessions import (
    BETWEEN,
    ONCE,
    REMINDER,
    Session,
    arrows,
    check_rebuilding,
    check_spans,
    code_mode,
    codex,
    dsh,
    grep,
    markers_in,
    nl,
    program,
    references_in,
    tabs,
)

LINES = program(120)
PASSES = [f"tests/test_cart.py::test_total_{n} PASSED" for n in range(40)]
TRACE = [
    "Traceback (most recent call last):",
    *(f'  File "/w/shop/cart.py", line {n}, in total_{n}' for n in range(12)),
    "ValueError: the cart is empty",
]
NOTE = "full text: /data/snapshots/1/block-0.txt"


def test_what_left_the_context_is_not_referred_to():
    session = Session()
    session.read(tabs(LINES))
    session.read(tabs(LINES))
    session.edit("x", "y")
    del session.earlier[0]
    assert not references_in(session.read(tabs(LINES)))


def test_a_reference_reaches_back_only_so_many_calls():
    for between, is_referred_to in ((MOST_CALLS_BACK - 1, True), (MOST_CALLS_BACK, False)):
        session = Session()
        session.read(tabs(LINES))
        for number in range(between):
            session.call("ok", command=f"touch {number}")
        assert bool(references_in(session.read(tabs(LINES)))) == is_referred_to


def test_a_reference_points_past_other_references_at_the_text():
    session = Session()
    session.read(tabs(LINES))
    for _ in range(3):
        session.edit("x", "y")
        assert [span.target.call_id for span in references_in(session.read(tabs(LINES)))] == ["c0"]


def test_the_inverse_says_when_a_reference_has_lost_its_lines():
    session = Session()
    session.read(tabs(LINES))
    slimmed = session.read(tabs(LINES))
    with pytest.raises(SlimtuiError, match="not in the context"):
        rebuild(slimmed.blocks, Context(CallDetails(path="/w/a.py")))


def test_a_call_repeated_straight_after_a_reference_gets_the_whole_text():
    session = Session()
    changed = [session.read(arrows(LINES)).changed for _ in range(4)]
    assert changed == [True, True, False, True]
    session.call("ok", command="a parallel call")
    slimmed = session.read(arrows(LINES))
    assert slimmed.text == arrows(LINES)
    assert "asked again" in slimmed.verdict.remark


def test_a_command_repeated_with_another_description_gets_the_whole_text_past_any_budget():
    session = Session()
    text = "\n".join(PASSES)
    session.call(text, command="pytest", arguments="run the tests")
    assert references_in(session.call(text, command="pytest", arguments="run them again"))
    session.settings = session.settings.with_values({"maxResultTokens": 20})
    assert session.call(text, command="pytest", arguments="see all of it").text == text


def test_reading_just_the_lines_of_a_reference_gets_them():
    session = Session()
    session.read(tabs(LINES))
    session.read(tabs([*LINES, *program(60, 1)]), arguments="more")
    assert not session.read(tabs(LINES[20:60], 21), arguments="offset 21").changed


def test_a_commands_reference_names_its_snapshot_and_a_read_needs_none():
    session = Session()
    session.call("\n".join(PASSES), command="./deploy")
    slimmed = session.call("\n".join(PASSES), command="./deploy", note=NOTE)
    assert markers_in(slimmed.text)[0].endswith(f"(deploy), {BETWEEN}; {NOTE}»")
    assert recognise(slimmed.blocks) == ("once", (NOTE,))
    session.read(tabs(LINES))
    assert NOTE not in session.read(tabs(LINES), note=NOTE).text


@pytest.mark.parametrize(
    "failed",
    [
        lambda text: f"Exit code 2\n{text}",
        lambda text: f"{text}\n[exit code: 2]",
        lambda text: codex(text, 2),
        lambda text: code_mode(text, 2),
        lambda text: f"{text}\n[timed out after 5000ms]",
        lambda text: f"{text}\n[killed by signal: SIGKILL]",
        lambda text: f"<task_id>b1</task_id>\n\n<exit_code>1</exit_code>\n\n<output>\n{text}",
    ],
)
def test_a_failed_command_is_shown_again_in_full(failed):
    session = Session()
    text = failed("\n".join(PASSES))
    session.call(text, command="make")
    assert session.call(text, command="make -k").text == text


def test_a_result_that_is_flagged_as_an_error_is_shown_again_in_full():
    session = Session()
    session.call("\n".join(PASSES), "fetch", is_error=True)
    assert not session.call("\n".join(PASSES), "fetch", is_error=True).changed


@pytest.mark.parametrize("path", [None, "/w/run.log"])
def test_a_failure_among_seen_lines_is_shown_again(path):
    session = Session()
    lines = [*PASSES, *TRACE, *program(30), *TRACE, "1 failed"]
    text, tool = (tabs(lines), "read") if path else ("\n".join(lines), "bash")
    session.call(text, tool, path=path)
    slimmed = session.call(text, tool, path=path)
    assert len(references_in(slimmed)) == 2
    assert slimmed.text.count("\n".join(TRACE)) == 2


@pytest.mark.parametrize(
    "notice",
    [
        REMINDER.strip(),
        "[stderr]",
        "... [120 lines truncated] ...",
        "Shell cwd was reset to /w",
        "one…2000 tokens truncated…other",
        "(Omitted 9000 bytes. Full formatted result stored at: /tmp/x.txt.)",
    ],
)
def test_a_hosts_notice_among_seen_lines_stays(notice):
    session = Session()
    text = "\n".join([*PASSES, notice, *program(40)])
    session.call(text, command="make")
    slimmed = session.call(text, command="make")
    assert len(references_in(slimmed)) == 2
    assert f"\n{notice}\n" in slimmed.text


def test_a_notice_inside_a_reads_last_line_stays():
    session = Session()
    text = tabs([*LINES, "def<response clipped><NOTE>Only a part is shown.</NOTE>"])
    session.read(text)
    assert session.read(text).text.endswith("Only a part is shown.</NOTE>")


@pytest.mark.parametrize("text", ["", "ok", arrows(LINES[:6]), "\x1b[1mok\x1b[0m", "«line 7»\nx"])
def test_a_result_with_little_to_gain_passes_byte_for_byte(text):
    slimmed = Session().call(text, "bash" if "\x1b" in text else "read")
    assert (slimmed.text, slimmed.changed, slimmed.saved_by_step) == (text, False, {})


def test_a_result_does_not_depend_on_what_comes_after_it():
    session = Session()
    session.read(tabs(LINES), "/w/b.py")
    context = Context(CallDetails("x", path="/w/a.py"), session.earlier)
    analysis = ONCE.analyse([tabs(LINES)], session.earlier[0].origin, context)
    later = session.read(tabs(LINES))
    assert analysis.select(session.settings).text == later.text


def test_markers_get_more_brackets_than_a_file_that_quotes_them():
    session = Session()
    lines = [*LINES[:20], "«line 21»", "««lines 1-3 follow»»", *LINES[20:]]
    slimmed = session.read(tabs(lines))
    assert slimmed.text.startswith("«««lines 1-122 follow»»»\n")
    assert "\n«line 21»\n««lines 1-3 follow»»\n" in slimmed.text
    assert len(references_in(session.read(tabs(lines)))) == 1


def test_only_markers_that_add_up_are_recognised():
    served = Session().read(tabs(LINES)).text
    assert ONCE.recognise([served])
    assert not ONCE.recognise([tabs(served.split("\n"))])
    assert not ONCE.recognise([served.replace(f"{LINES[3]}\n", "")])
    assert not ONCE.recognise([served[:500]])
    assert not ONCE.recognise([f"For example:\n```text\n{served}\n```"])
    assert not ONCE.recognise(["It wrote:\n«lines 2-120 unchanged since your last read»\nand more"])
    assert not ONCE.recognise(["«Bonjour», dit-elle.\n«Bonsoir»"])


def test_its_own_output_as_a_tools_text_is_marked_as_quoted():
    served = Session().read(tabs(LINES)).text
    slimmed = Session().call(served, command="cat saved.txt")
    assert slimmed.text == f"««123 lines follow as they are»»\n{served}"


@pytest.mark.parametrize("budget", [5, 60, 300, 1500])
def test_a_budget_is_a_ceiling_and_cut_lines_are_never_referred_to(budget):
    session = Session(readMaxResultTokens=budget)
    lines = program(600)
    first = session.read(dsh(lines), note=NOTE)
    assert not first.is_lossless
    assert 0.8 * budget * (budget > 100) <= first.stats["tokensOut"] <= budget
    assert (NOTE in first.text) >= (budget > 100)
    session.settings = ONCE.defaults()
    second = session.read(dsh(lines))
    assert all(line in f"{first.text}\n{second.text}" for line in lines)


def test_a_budget_is_spent_on_what_the_model_lacks():
    session = Session()
    lines, added = program(600), program(60, 1)
    session.read(tabs(lines))
    session.settings = session.settings.with_values({"readMaxResultTokens": 1000})
    assert session.read(tabs([*lines, *added]), arguments=2).is_lossless
    slimmed = session.read(tabs([*lines, *program(400, 2)]), arguments=3)
    assert 800 < slimmed.stats["tokensOut"] <= 1000
    assert references_in(slimmed)[0].stop >= 599
    omitted = [span for span in slimmed.spans if span.fate is Fate.OMITTED]
    assert slimmed.stats["omittedLines"] == sum(span.stop - span.start for span in omitted)
    assert all(f"{span.start + 1}" in span.output[0] for span in omitted)
    assert slimmed.saved_by_step["readMaxResultTokens"] > 1000


def test_a_cut_keeps_what_focus_says_of_it_and_the_exit_code():
    passes = [f"tests/test_cart.py::test_{n} PASSED" for n in range(400)]
    slimmed = Session(maxResultTokens=150).call("\n".join([*passes, *TRACE[-1:], "[exit code: 1]"]))
    assert markers_in(slimmed.text)[0].endswith(" passing tests»")
    assert slimmed.text.endswith(f"\n{TRACE[-1]}\n[exit code: 1]")


def test_a_line_that_a_budget_shortened_is_never_referred_to():
    session = Session(maxResultTokens=200)
    line = json.dumps([{"id": n, "state": "open"} for n in range(900)])
    marker, left = session.call(line, command="gh api issues", note=NOTE).text.split("\n")
    assert marker == f"«output line 1 follows, shortened from {len(line)} characters; {NOTE}»"
    assert session.call(left, command="echo").text == left


_ODD_LINES = [
    *AWKWARD_LINES,
    *["", "", "", "}", "--", "\r", "12:looks like a hit", "7\tlooks numbered", "a.py:3:a hit"],
    *["«line 3»", "«in a.py»", "«lines 1-2 follow»", "«1 line follows as they are»", "x" * 400],
    *['{"output":"a\\nb"}', "[stderr]", "Line 4: of dsh", "\x1b[31m«\x1b[0m«line 2»»"],
]
_PATHS = ["/w/src/a.py", "/w/lib/a.py", "C:\\w\\库 存;\\b; c».py"]


def _changed(lines, rng):
    lines, at = list(lines), rng.randrange(len(lines) + 1)
    start = rng.randrange(len(lines) + 1)
    new = rng.choice(
        [
            program(rng.randrange(30), rng.randrange(1000)),
            rng.choices(_ODD_LINES, k=3),
            [rng.choice(lines or ["x"])] * rng.randrange(40),
            lines[start : start + rng.randrange(40)] * rng.randrange(1, 4),
        ]
    )
    lines[at : at + rng.randrange(8)] = new
    return lines, new, at


def _random_call(session, files, rng):
    path = rng.choice(_PATHS)
    lines = files[path]
    start = rng.choice([0, rng.randrange(len(lines) + 1)])
    window = lines[start : start + rng.choice([30, 500])]
    more = {"arguments": rng.randrange(9), "note": rng.choice([None, NOTE])}
    match rng.randrange(9):
        case 0 | 1:
            files[path], new, at = _changed(lines, rng)
            echo = nl(files[path][max(0, at - 4) : at + len(new) + 4], max(0, at - 4) + 1)
            return session.edit(rng.choice(["", "x"]), "\n".join(new), path, echo)
        case 2 | 3:
            return session.read(rng.choice([arrows, tabs, dsh])(window, start + 1), path, **more)
        case 4:
            form = rng.choice([codex, code_mode])
            text, command = rng.choice(
                [(nl(window, start + 1), "nl a"), ("\n".join(window), "cat a")]
            )
            return session.call(["Output:\n", form(text)], "read", command, path, **more)
        case 5 | 6:
            hits = range(rng.randrange(1, 9), 200, rng.choice([1, 3, 40]))
            around = rng.choice([0, 2, 12])
            chosen = rng.choices(_PATHS, k=rng.randrange(1, 4))
            name = rng.choice([str, str, lambda _path: ""])
            text = "\n".join(grep(name(each), files[each], hits, around) for each in chosen)
            return session.call(text, *rng.choice([("grep", ""), ("bash", "rg x")]), **more)
        case 7 if session.earlier:
            return session.call(list(rng.choice(session.earlier).blocks), command="cat out", **more)
    blocks = ["\n".join(_changed(window, rng)[0]) for _ in range(rng.randrange(1, 3))]
    return session.call(
        blocks, command=rng.choice(["make", "a (b); c in the previous result"]), **more
    )


def random_session(seed):
    rng = random.Random(seed)
    switches = [option.key for option in ONCE.options if type(option.default) is bool]
    options = {key: rng.random() < 0.8 for key in switches if seed % 2}
    budget = rng.choice([80, 400, 1000]) if seed % 5 == 0 else 0
    session = Session(**options, maxResultTokens=budget, readMaxResultTokens=budget)
    files = {path: program(rng.randrange(150), seed=n % 2) for n, path in enumerate(_PATHS)}
    references = 0
    for _ in range(25):
        slimmed = _random_call(session, files, rng)
        references += len(references_in(slimmed))
        if budget and slimmed.stats["tokensOut"] > budget:
            assert "asked again" in slimmed.verdict.remark
        assert not slimmed.is_lossless or slimmed.changed == ONCE.recognise(slimmed.blocks)
        slimmed.explain(rng.randrange(len(slimmed.lines)))
        if rng.random() < 0.1:
            del session.earlier[rng.randrange(len(session.earlier))]
        if rng.random() < 0.3:
            session.earlier = [Exchange(e.origin, e.call, e.blocks) for e in session.earlier]
    return references


def test_every_line_of_random_sessions_can_be_rebuilt():
    assert sum(map(random_session, range(40))) > 200


def _check_store(home):
    changed = 0
    for session in open_store(home).sessions:
        served = {}
        for result, standing in results_in_context(session):
            earlier = [served[entry.result] for entry in standing if entry.result in served]
            context, blocks = Context(result.details(), earlier), result.text.load()
            slimmed = ONCE.analyse(blocks, result.origin, context).select(ONCE.defaults())
            served[result] = Exchange(result.origin, context.call, slimmed.blocks)
            if slimmed.changed:
                check_spans(slimmed)
                check_rebuilding(blocks, slimmed, context)
                changed += 1
    return changed


@pytest.mark.parametrize(
    "name", ["dsh/v0", "dsh/v3", "dsh/v4", "dsh/v4-forks", "dsh/slimmed", "claude", "codex"]
)
def test_every_result_of_the_shared_stores_can_be_rebuilt(shared, name):
    assert _check_store(shared / "data" / name) or name == "codex"


def test_every_result_of_the_team_store_can_be_rebuilt(shared, tmp_path):
    with tarfile.open(shared / "data/claude-team.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert _check_store(next(tmp_path.rglob("projects")).parent) > 2500


def test_python_programs_pass_earlier_results_as_the_context():
    first = slimtui.slim(tabs(LINES), engine="once", tool="read", path="a.py")
    edit = {"path": "a.py", "old_text": "x", "new_text": "\n".join(program(30, 1))}
    text = tabs([*LINES, *program(30, 1)])
    second = slimtui.slim(text, engine="once", tool="read", path="a.py", context=[first, edit])
    assert [span.target.call_id for span in references_in(second)] == ["0", "1"]
    other = slimtui.slim(text, engine="once", tool="read", path="b.py", context=[first, edit])
    assert not references_in(other)
    context = [first, edit, second]
    assert slimtui.slim(text, engine="once", tool="read", path="a.py", context=context).text == text


@pytest.mark.parametrize("form", [arrows, dsh])
def test_the_context_may_be_plain_texts_and_needs_no_path(form):
    first = slimtui.slim(form(LINES), engine="once", tool="read")
    for earlier in ([form(LINES)], [first.text], first, [{"text": first.blocks}]):
        assert references_in(slimtui.slim(form(LINES), engine="once", tool="read", context=earlier))
    second = slimtui.slim(form(LINES), engine="once", tool="read", context=[first])
    context = [first.text, second.text]
    assert not slimtui.slim(form(LINES), engine="once", tool="read", context=context).changed


@pytest.mark.parametrize("item", [3, {"result": "x"}, {"text": 3}, {"path": None}])
def test_a_context_of_another_form_is_refused(item):
    with pytest.raises(SlimtuiError, match="context takes"):
        slimtui.slim("text", engine="once", context=[item])
