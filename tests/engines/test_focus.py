"""What focus keeps of the kinds of text that an agent sees."""

import json
import random
import re
from itertools import product
from statistics import mean

import pytest

import slimtui
from slimtui.agents.opening import open_store
from slimtui.engines.context import Origin
from slimtui.engines.focus import ENGINE
from slimtui.engines.result import Fate, Reason
from slimtui.engines.text.measure import tokens
from slimtui.ledger.predictor import Predictor
from tests.benchmarks.evidence import labelled_logs, read_cases, recall, shown
from tests.benchmarks.focus_findings import compare

WORDS = "alder birch cedar elm fir hazel larch maple oak pine rowan yew".split()  # noqa: SIM905
NOISE = {
    "access log": '10.0.{n}.7 - - [04/Mar/2026:10:{m}:{m} +0000] "GET /{a} HTTP/1.1" 200 {size}',
    "request ids": "Mar  4 10:{m}:{m} web app[{size}]: request {id} for {a} took {ms} ms",
    "logfmt": 'ts={n} level=info msg="synced {a}" shard={b} took={ms}.{m}ms',
    "json lines": '{{"id": "{id}", "user": "{a}_{b}", "ms": {ms}, "result": "stored"}}',
    "build": "[{n}/900] Building CXX object {a}/{b}_{n}.cpp.o",
    "passing tests": "  ✓ {a} reports an error when {b} fails ({ms} ms)",
    "go tests": "--- PASS: TestFailure{a}{n} (0.{m}s)",
    "chinese": "第 {n} 批：{a} 同步完成，用时 {ms} 毫秒",
    "table": "| {n} | {a} | {b} | {ms} | active |",
    "tsv": "{id}\t{a}\t{ms}\thealthy",
    "pods": "{a}-{id}   1/1     Running   0          {ms}d",
    "paths": "./{a}/{b}/{id}.txt",
    "one error": "10:{m}:{m} ERROR call {id} to /{a} failed after {ms} tries",
}
NEEDLES = [
    ["RangeError: Invalid array length"],
    ["Bus error"],
    ["致命错误：磁盘已满"],
    ["the ferry has left without us"],
    ["仓库 B 的门没有关"],
    ["10:00:00 ERROR certificate for shop.example has expired"],
    ["--- FAIL: TestRounding (0.00s)", "    tax_test.go:9: got 1999, want 2000"],
    ["java.io.EOFException", *(f"\tat shop.Step{n}.run(Step.java:{n})" for n in range(12))],
]
ODD_VALUES = [
    ("access log", '" 200 ', '" 503 '),
    ("request ids", r"took \d+", "took 700"),
    ("logfmt", r"took=\d+", "took=8100"),
    ("logfmt", "synced", "skewed"),
    ("json lines", "stored", "shelved"),
    ("json lines", r'"ms": \d+', '"ms": -900'),
    ("chinese", "同步完成", "同步中止"),
    ("chinese", r"用时 \d+", "用时 52000"),
    ("table", "active", "frozen"),
    ("tsv", "healthy", "draining"),
    ("pods", "Running", "Pending"),
]


def noise(kind, count=900):
    pick = random.Random(kind)
    return [
        NOISE[kind].format(
            n=n,
            m=10 + n % 50,
            a=pick.choice(WORDS),
            b=pick.choice(WORDS),
            id=pick.randbytes(5).hex(),
            ms=pick.randrange(20, 60),
            size=pick.randrange(900, 5000),
        )
        for n in range(count)
    ]


def slim(lines, budget=2000, keep=(), **arguments):
    options = {"maxResultTokens": budget, "readMaxResultTokens": budget, "keepLines": keep}
    return slimtui.slim("\n".join(lines) + "\n", options=options, **arguments)


def kept(lines, budget=2000, **arguments):
    return slim(lines, budget, **arguments).text.split("\n")


def test_the_shared_traps(shared):
    for case, budget in product(read_cases(shared / "data" / "traps.jsonl.xz"), (2000, 300)):
        output = set(map(shown, kept([case["text"]], budget)))
        assert set(map(shown, case["mustKeep"])) <= output, case["id"]


@pytest.mark.parametrize(("store", "budgets"), [("dsh/v4", (2000, 5000)), ("claude", (500, 1000))])
def test_fewer_findings_than_the_plugin_at_the_same_saving(shared, store, budgets):
    predictor = Predictor(open_store(shared / "data" / store))
    (_, plugin_saved, plugin_findings), (_, saved, findings) = compare(predictor, budgets)
    assert saved >= plugin_saved
    assert findings.total() < plugin_findings.total() / 2


@pytest.mark.parametrize(("name", "least"), [("logdx", 0.85), ("cidiff", 0.9)])
def test_most_of_a_labelled_failure_survives(shared, name, least):
    assert (
        mean(recall(case, slimtui.slim(case["text"]).text) for case in labelled_logs(name)) > least
    )


@pytest.mark.parametrize("kind", NOISE)
def test_a_needle_survives_any_noise(kind):
    for needle in NEEDLES:
        lines = noise(kind)
        lines[333:333] = needle
        assert "\n".join(needle) in slim(lines, 500).text


@pytest.mark.parametrize("kind", ["build", "logfmt", "one error"])
def test_a_long_trace_and_an_odd_line_survive_behind_a_varied_opening(kind):
    frames = [
        f'  File "{a}.py", line 4, in {b}\n    {b}({a})' for a, b in product(WORDS[:6], WORDS[:5])
    ]
    trace = "\n".join(["Traceback (most recent call last):", *frames, "shop.Declined"])
    lines = [f"option {word}{': on' * n}" for n, word in enumerate(WORDS * 2)] + noise(kind)
    lines[500:500] = ["the ferry has left without us"]
    assert lines[500] in slim(lines).text
    lines[200:200] = [trace]
    assert trace in slim(lines).text
    assert lines[501] in slim(lines).text


@pytest.mark.parametrize(("kind", "usual", "odd"), ODD_VALUES)
def test_one_odd_value_survives(kind, usual, odd):
    for place in (37, 412, 700):
        lines = noise(kind)
        lines[place] = re.sub(usual, odd, lines[place])
        result = slim(lines, 500)
        assert lines[place] in result.text
        assert result.explain(place).reason == Reason.OUTLIER


def test_an_odd_value_survives_in_a_log_of_many_forms():
    lines = [
        line
        for row in zip(*(noise(kind, 200) for kind in list(NOISE)[:5]), strict=True)
        for line in row
    ]
    lines[502] = re.sub(r"took=\d+", "took=8100", lines[502])
    assert lines[502] in kept(lines)


def test_an_odd_value_in_indented_json_comes_with_its_object():
    items = [{"id": n, "name": f"{WORDS[n % 12]}-{n}", "state": "ready"} for n in range(400)]
    items[222]["state"] = "evicted"
    output = slim([json.dumps(items, indent=2)]).text
    assert '"id": 222,' in output
    assert "evicted" in output


def test_every_distinct_failure_comes_before_any_repeat():
    distinct = [f"ERROR {a} cannot reach {b}" for a, b in product(WORDS, repeat=2)]
    lines = [f"{line} (try {n})" for n in range(4) for line in distinct]
    for budget in (100, 700, 1400, 3000):
        output = kept(lines, budget)
        wordings = [line.partition(" (")[0] for line in output if line.startswith("ERROR")]
        assert len(set(wordings)) == min(len(wordings), len(distinct))
        assert f"; {len(lines) - len(wordings)} failures left out" in "\n".join(output)


@pytest.mark.parametrize("kind", ["build", "logfmt", "passing tests"])
def test_failures_that_fit_are_all_kept(kind):
    lines = noise(kind)
    failures = [f"ERROR {a} cannot reach {b}" for a, b in product(WORDS[:7], repeat=2)]
    lines[5 : 18 * len(failures) : 18] = failures
    assert set(failures) <= set(kept(lines, 1000))


def test_a_payload_that_would_fit_does_not_crowd_out_a_failure():
    lines = noise("build")
    lines[100], lines[500] = "QUJD" * 1770, "KeyError: 'sku'"
    assert lines[500] in kept(lines)


def test_blocks_share_the_budget_and_each_names_its_own_note():
    blocks = ["\n".join([*noise(kind), "Bus error", *noise(kind)]) for kind in ("build", "paths")]
    analysis = ENGINE.analyse([*blocks, "done"], Origin())
    result = analysis.select(ENGINE.defaults(), ["saved as a", "saved as b", "saved as c"])
    assert [block.count("Bus error") for block in result.blocks] == [1, 1, 0]
    assert re.findall(r"saved as (.)", result.text) == ["a", "b"]
    assert result.blocks[2] == "done"


def test_a_table_keeps_its_header_and_a_run_its_summary():
    assert kept(["| n | from | to | ms | state |", *noise("table")], 200)[0].startswith("| n |")
    ending = ["Tests: 900 passed, 900 total", "[exit code: 0]"]
    assert kept([*noise("passing tests"), *ending], 200)[-3:-1] == ending


def test_search_hits_name_every_file_before_a_file_is_shown_at_length():
    lines = [f"src/{word}.py:{n}:    total += price({n})" for word in WORDS for n in range(80)]
    output = slim(lines, 800).text
    assert all(f"src/{word}.py" in output for word in WORDS)


def test_a_diff_keeps_headers_and_changes_before_context_and_lock_files():
    lines, wanted = ["diff --git a/yarn.lock b/yarn.lock", "@@ -1 +1,500 @@"], []
    lines += [f"+  resolved {n}" for n in range(500)]
    for word in WORDS:
        hunk = ["@@ -1,41 +1,41 @@", f"-    {word} = 1", f"+    {word} = 2"]
        header = f"diff --git a/{word}.py b/{word}.py"
        lines += [header, f"--- a/{word}.py", f"+++ b/{word}.py", *hunk]
        lines += [f"     raise KeyError({n})" for n in range(40)]
        wanted += [header, *hunk]
    assert set(wanted) <= set(kept(lines, 800))


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("def {}(cart):", ""), ("func {}(c Cart) int {{", "}"), ("static int {}(cart *c) {{", "}")],
)
def test_a_read_keeps_its_outline_and_whole_regions_under_its_own_numbers(opening, closing):
    names = [f"{a}_{b}" for a, b in product(WORDS[:6], repeat=2)]
    source = []
    for name in names:
        source += [opening.format(name), *(f"    {name} += rate({n})" for n in range(20)), closing]
    lines = [f"{n}: {line}" for n, line in enumerate(source, 501)]
    result = slim(lines, 2500, tool="read")
    assert all(opening.format(name) in result.text for name in names)
    sizes = [result.text.count(f"{name} +=") for name in names]
    assert sum(0 < size < 20 for size in sizes) <= 1 < sizes.count(20)
    for span in result.spans:
        if span.fate == Fate.OMITTED:
            assert span.claims_file_lines
            assert span.claim == (501 + span.start, 500 + span.stop)


def test_colours_redraws_and_collector_stamps_go_only_when_over_budget():
    lines = [f"2026-03-04T10:00:00.1234567Z \x1b[32mstep {n}\x1b[0m" for n in range(60)]
    lines.append("10%\r100%")
    assert not slim(lines).changed
    steps = [f"step {n}" for n in range(60)]
    assert kept(lines, 400) == ["⟪… colour codes, redraws, timestamps dropped⟫", *steps, "100%", ""]
    assert "\x1b" in slim(lines, 400, tool="read").text


def test_a_line_that_can_never_fit_is_shortened():
    line = "ValueError: the cart holds " + "one more thing, " * 2000
    first, marker, *_ = kept([line, *noise("build")])
    assert first.startswith("ValueError: the cart holds one")
    assert marker == f"⟪… line 1 shortened from {len(line)} characters⟫"
    assert 1500 < tokens(slim(["这是很长的一行。" * 2000]).text) <= 2000


def test_records_parted_by_carriage_returns_are_not_redraws():
    records = noise("tsv")
    records[200] = records[200].replace("healthy", "draining")
    output = slim(["\r".join(records)]).text
    assert all(records[place] in output for place in (0, 200, -1))


def test_the_note_is_named_once_and_nothing_is_claimed_without_one():
    lines = noise("build")
    assert slim(lines, 200, note="full original: /a").text.count("; full original: /a⟫") == 1
    assert not re.search("saved|original", slim(lines, 200).text)


def test_a_budget_of_zero_changes_nothing_and_intent_does_not_lift_the_ceiling():
    lines = noise("build")
    assert not slim(lines, 0).changed
    assert slim(lines, intent=True).text == slim(lines).text


def test_heat_is_the_same_at_every_budget_and_highest_at_the_failure():
    lines = noise("build")
    lines[400] = "KeyError: 'sku'"
    heat = slim(lines, 100).heat()
    assert heat == slim(lines, 10**6).heat()
    assert heat[400] == max(heat) > heat[200] + 4
