"""Structure, danger, odd rows and JSON, in the shapes of several tools each."""

import json
import random
import re
from itertools import product
from pathlib import Path

import pytest

from slimtui.engines.text.measure import tokens
from tests.benchmarks.evidence import read_cases, shown
from tests.engines.test_focus import WORDS, kept, noise, slim

NAMES = [f"{a}_{b}{c}" for a, b, c in product(WORDS, WORDS, ("", "s"))]
TOOLCHAINS = read_cases(Path(__file__).parents[1] / "data" / "toolchains.jsonl.xz")


def filled(template, names=NAMES):
    """A text for each name, with `{x|y}` replaced by a random choice and `{9-99}` by a number."""
    pick = random.Random(template)

    def choose(match):
        if "|" in match[1]:
            return pick.choice(match[1].split("|"))
        return str(pick.randint(*map(int, match[1].split("-"))))

    return [
        re.sub(r"\{(\d+-\d+|[^{}\n\"]*\|[^{}\n\"]*)\}", choose, template.replace("@", name))
        for name in names
    ]


def among(template, odd, places=(57, 150, 231)):
    for place in places:
        texts = filled(template)
        texts[place] = odd
        yield "\n".join(texts).split("\n")


def missing(case, budget=2000):
    output = "\n".join(map(shown, kept([case["text"]], budget)))
    return [line for line in case["mustKeep"] if shown(line) not in output]


def test_the_shared_traps(shared):
    for case in read_cases(shared / "data" / "traps-structure.jsonl.xz"):
        assert not missing(case), case["id"]


@pytest.mark.parametrize("case", TOOLCHAINS, ids=lambda case: case["id"])
def test_real_output_of_many_toolchains(case):
    assert not missing(case)


HEADED = {
    "stylelint": "src/@.css\n {1-99}:3  ⚠  Empty block  block-no-empty\n",
    "phpcs": "FILE: /srv/@.php\n------\n {1-99} | WARNING | Line is long\n------\n",
    "ripgrep": "src/@.py\n{1-99}:total = {1-9}\n{100-199}:total += 1\n",
    "tail": "==> @.log <==\nopened {1-99} carts\n\nclosed {1-99} carts\n",
    "ls -R": "./src/@:\na{1-99}.py\nb{1-99}.py\n",
    "jest": "describe @\n  when empty\n    returns {1-999} rows",
    "yaml": "- name: @\n  spec:\n    replicas: {1-9}",
    "powershell": "    Directory: C:\\shop\\@\n\nMode  Name\n----  ----\n-a--  a{1-99}.cs\n",
}


@pytest.mark.parametrize("tool", HEADED)
def test_a_kept_line_brings_the_heading_that_owns_it(tool):
    sections = filled(HEADED[tool])
    *above, last = sections[150].rstrip("-\n").split("\n")
    sections[150] = "\n".join([*above, f"{last} ferry", "" if sections[0][-1] == "\n" else last])
    output = slim(sections, 400, keep=["ferry"]).text
    assert NAMES[150] in output[: output.index("ferry")]


def test_a_row_brings_the_header_of_its_own_table():
    first = ["NAME   READY   STATUS", *filled("pod/@   1/1   Running"), ""]
    second = ["NAME   TYPE   PORT", *filled("service/@   ClusterIP   {80|443}")]
    output = kept([*first, *second], 300, keep=[f"service/{NAMES[99]} "])
    assert output.index(second[0]) < output.index(second[100])


@pytest.mark.parametrize("budget", [300, 900, 2000])
@pytest.mark.parametrize(
    "template",
    [
        "warning: unused `@`\n --> src/a.rs:{1-999}:5\n  |\n9 | let @ = 1;\n  |     ^^^\n",
        "a.c:{1-999}:5: warning: unused '@' [-Wunused]\n    int @;\n        ^",
        "error[E0425]: no value `@`\n --> src/a.rs:{1-999}:5\n  |\n9 | @ + 1\n  | ^^^\n",
    ],
)
def test_a_diagnostic_stays_or_goes_as_a_whole(template, budget):
    diagnostics = filled(template)
    output = slim(diagnostics, budget).text
    pieces = re.sub(r"⟪.*⟫", "", output)
    for diagnostic in diagnostics:
        pieces = pieces.replace(diagnostic.strip(), "")
    assert not pieces.strip()
    assert sum(map(len, re.findall("⟪.*⟫", output))) < len(output) / 5


@pytest.mark.parametrize("header", ["commit {}\nAuthor: A <a@b>\n\n    Mend @\n", "{} Mend @"])
def test_a_hunk_never_stands_under_another_commit_or_file(header):
    hunk = "diff --git a/@.py b/@.py\n@@ -1,9 +1,9 @@\n" + "\n".join(["-@ = 1", "+@ = 2"] * 9)
    commits = [
        f"{header.format(f'{n:040x}')}\n{hunk}".replace("@@", "\0").replace("@", name)
        for n, name in enumerate(NAMES[:16])
    ]
    output = kept([commit.replace("\0", "@@") for commit in commits], 1500)
    commit = file = None
    for line in output:
        if match := re.search("[0-9a-f]{40}", line):
            commit = NAMES[int(match[0], 16)]
        elif line.startswith("diff"):
            file = line
        elif line.startswith("+"):
            assert line == f"+{commit} = 2"
            assert f"/{commit}.py" in file
    assert sum(line.startswith("diff") for line in output) == 16
    assert any(line.startswith("+") for line in output)


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_a_listing_names_every_folder(slash):
    folders = [slash.join(["src", a, b, ""]) for a, b in product(WORDS[:8], WORDS[:6])]
    output = slim([f"{folder}{name}.py" for folder in folders for name in NAMES[:30]]).text
    assert all(folder in output for folder in folders)


DANGERS = [
    ("  # aws_vpc.@ will be {created|updated in-place}", "  # aws_db.{} will be destroyed"),
    (" {+|~}  aws:s3:Bucket  @  {create|update}", " -  aws:rds:Instance  {}  delete"),
    ("[{+|~}] AWS::SQS::Queue @", "[-] AWS::RDS::DBInstance {} orphan"),
    ("deployment.apps/@ {configured|unchanged|created}", "deployment.apps/{} deleted"),
    ("ALTER TABLE @ ADD COLUMN {a|b} {int|text not null};", "ALTER TABLE {} DROP COLUMN a;"),
    ("{>f+++|>f.st} src/@.py", "*deleting src/{}.py"),
    ("│ @ │ CVE-2031-{1000-9999} │ {LOW|MEDIUM|HIGH} │", "│ {} │ CVE-2031-1 │ CRITICAL │"),
    ("@  1.{1-9}  GHSA-{100-999}  {low|moderate}", "{}  1.2  GHSA-1  high"),
    (
        "@ <1.{1-9}\nSeverity: {low|moderate|high}\nSlow parsing\n",
        "{} <2\nSeverity: critical\nRuns code\n",
    ),
    ("组件 @ 漏洞 {100-999} {低危|中危}", "组件 {} 漏洞 7 高危"),
    ("a{100000-999999} {fix|feat(cart)}: mend {the|a small} @", "a123456 feat(api)!: retire {}"),
    ("- {Added|Fixed} {the|a small} @ step", "- The {} call is backwards-incompatible now"),
    ("## @\n\n- Faster {carts|tills}\n", "## 2\n\n### Breaking changes\n\n- {} is gone\n"),
]


@pytest.mark.parametrize(("usual", "danger"), DANGERS)
def test_danger_comes_before_routine_lines_though_it_is_not_rare(usual, danger):
    texts = filled(usual) * 2
    names = [f"x{word}x" for word in WORDS]
    texts[40 : 40 * 13 : 40] = map(danger.format, names)
    output = slim(texts).text
    assert [name for name in names if name not in output] == []


@pytest.mark.parametrize(
    "line",
    [
        'DB_PASSWORD = "made-up-value"',
        "export STRIPE_KEY=sk_live_madeUpMadeUpMadeUp00",
        '  "authToken": "made-up-0000",',
        "url: postgres://shop:madeup@db/shop",
        "-----BEGIN RSA PRIVATE KEY-----",
        "  client_secret: madeup1234",
        'const apiKey: string = "made-up-value";',
    ],
)
def test_an_added_credential_survives_a_long_hunk(line):
    added = filled("+token = read_{secret|password}(@)")
    added[170] = f"+{line}"
    output = kept(["diff --git a/a b/a", "@@ -0,0 +1,288 @@", *added], 500)
    assert added[170] in output


ODD_ROWS = [
    ("@-{10-99}  {1/1  Running|2/2  Running|0/1  Completed}  {1-90}d", "till-11  0/1  Running  4d"),
    ("@.service loaded {active running|inactive dead}", "till.service loaded active dead"),
    ("{1000-9999},@,{paid,shipped|open,held},EUR", "4411,till,open,shipped,EUR"),
    ("src/@.py  {20-200}  {70-100}%", "src/till.py  80  0%"),
    (" @.js | {80-99}.{1-9} | {75-100} | {|3-9|4,7,12-19|8}", " till.js | 4.5 | 80 | 1-80"),
    ("-rw-r--r-- 1 dev dev {4000-9000} May 4 @.dump", "-rw-r--r-- 1 dev dev 0 May 4 till.dump"),
    ("---\nkind: {Service|Job}\nmetadata:\n  name: @", "---\nkind: Secret\nmetadata:\n  name: a"),
    ("Name   : @\nStatus : Running\n", "Name   : till\nStatus : Paused\n"),
    ("src/{a|b}/@.{ts|tsx|css}", "src/a/.npmrc"),
    ("C:\\shop\\@.cs", "C:\\shop\\.env.local"),
    ("│   ├── @.go", "│   ├── server.pem"),
    ("-rw-r--r-- 1 dev dev {4000-9000} May 4 @.py", "-rw-r--r-- 1 dev dev 5000 May 4 .netrc"),
]


@pytest.mark.parametrize(("usual", "odd"), ODD_ROWS)
def test_an_odd_row_survives(usual, odd):
    for lines in among(usual, odd):
        header = ["File | Stmts | Lines | Uncovered", "-----|-----|---|---"] * (" | " in odd)
        assert odd.strip() in slim([*header, *lines], 600).text


def records(change):
    items = [
        {"id": n, "name": name, "state": "ready", "ok": True, "ms": 40 + n % 9, "tags": {"a": "b"}}
        for n, name in enumerate(NAMES)
    ]
    items[170] |= change
    return items


CHANGES = [
    {"state": "failed"},
    {"state": "evicted"},
    {"ok": False},
    {"ms": 9000},
    {"error": {"message": "the card was declined"}},
    {"tags": {"a": "c"}},
    {"ms": None},
]
LAYOUTS = {
    "one line": lambda items: [json.dumps({"total": 288, "data": {"items": items}, "next": None})],
    "indented": lambda items: [json.dumps({"items": items}, indent=2)],
    "lines": lambda items: list(map(json.dumps, items)),
    "after a prefix": lambda items: ["HTTP/1.1 200 OK", "", f"data: {json.dumps(items)}"],
    "map": lambda items: [json.dumps({item["name"]: item for item in items})],
    "cut short": lambda items: [json.dumps(items)[:-50]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_json_keeps_both_ends_and_the_item_that_stands_out(layout, change):
    output = slim(LAYOUTS[layout](records(change)), 800).text
    assert f'"{NAMES[0]}"' in output
    assert f'"{NAMES[170]}"' in output
    assert f'"{NAMES[-1]}"' in output
    assert layout in ("map", "cut short") or re.search(r"\d+ items", output)


@pytest.mark.parametrize("budget", [60, 200, 2000])
def test_one_line_of_json_stays_json_and_counts_what_went(budget):
    line, marker, _ = kept(LAYOUTS["one line"](records({"log": "说 \ud83d " * 900})), budget)
    assert marker.startswith("⟪… line 1 shortened from")
    value = json.loads(line.encode())
    if budget > 60:
        assert list(value) == ["total", "data", "next"]
        counts = [int(x.split()[1]) if isinstance(x, str) else 1 for x in value["data"]["items"]]
        assert sum(counts) == len(NAMES)


def test_every_failing_item_comes_before_routine_ones():
    items = records({})
    for item in items[10::20]:
        item["state"] = "failed"
    for layout in ("one line", "indented", "lines"):
        assert slim(LAYOUTS[layout](items)).text.count("failed") == len(items[10::20])


def test_a_log_in_a_json_string_keeps_its_failure():
    log = noise("build")
    log[400] = "KeyError: 'sku'"
    line = kept([json.dumps({"stdout": "\n".join(log), "body": "Looks good"})])[0]
    assert log[400] in json.loads(line)["stdout"]
    assert json.loads(line)["body"] == "Looks good"


@pytest.mark.parametrize("joint", ["; ", " ", "</li><li>"])
def test_a_huge_line_keeps_its_telling_parts_and_names_the_rest(joint):
    parts = filled("stored @ in {10-99} ms") * 30
    parts[4000] = "fatal: the disk is full"
    original = joint.join(parts)
    line = kept([original], 500)[0]
    assert "the disk is full" in line
    pattern = r"⟪… characters (\d+)-(\d+) omitted⟫"
    assert re.sub(pattern, lambda m: original[int(m[1]) - 1 : int(m[2])], line) == original


@pytest.mark.parametrize("error", ["error: the disk is full", "\x1b[31m错误：磁盘已满\x1b[0m"])
def test_an_error_that_was_drawn_over_gets_its_own_line(error):
    lines = noise("build")
    lines[300] = f" 10%\r 40%\r{error}\r 70%\r100%"
    output = kept(lines, 300)
    assert output[output.index(shown(error)) + 1] == "100%"


def test_a_report_keeps_its_messages_and_counts_only_failures_that_are_not_shown():
    text = next(case["text"] for case in TOOLCHAINS if case["id"] == "pytest")
    output = slim([text]).text
    assert "left out" not in output
    assert "Constructs a Rational" not in output
    assert re.search("[1-8] failures? left out", slim([text], 200).text)


@pytest.mark.parametrize("name", ["go-test", "jest", "cargo-test", "unittest", "mocha", "gtest"])
def test_no_failure_is_called_left_out_when_all_are_shown(name):
    text = next(case["text"] for case in TOOLCHAINS if case["id"] == name)
    assert "left out" not in slim([text], 1200).text


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("npm http fetch GET 200 https://registry.example/@ {10-99}ms", "progress lines"),
        ("   Compiling @ v1.{1-9}.0", "progress lines"),
        ("Collecting @\n  Downloading @-1.{1-9}.whl ({10-99} kB)", "progress lines"),
        ("正在下载 @ 第 {10-99} 部分", "progress lines"),
        ("tests/test_a.py::test_@ PASSED    [ {10-99}%]", "passing tests"),
        ("  ✓ {ships|holds a} @ ({1-9} ms)", "passing tests"),
        ("test cart::@ ... ok", "passing tests"),
        ("2026-03-04 10:00:{10-59} INFO served @", "routine log lines"),
    ],
)
def test_a_run_with_nothing_to_say_says_little_and_names_what_went(template, said):
    output = slim([*filled(template) * 3, "all done"]).text
    assert tokens(output) < 300
    assert re.search(rf"omitted; \d{{3,}} {said}", output)
    assert "all done" in output


def test_data_fills_the_budget():
    assert tokens(slim(noise("table")).text) > 1800


def test_lines_that_match_a_pattern_come_first_and_the_ceiling_holds():
    lines = noise("one error")
    wanted = [f"\x1b[32mcoupon {n}\x1b[0m used" for n in range(20)]
    lines[5:805:40] = wanted
    assert set(map(shown, wanted)) <= set(kept(lines, 400, keep=[r"^coupon \d+ used$"]))
    output = slim(lines, 400, keep=["."]).text
    assert tokens(output) <= 400
    assert re.search(r"no room for \d+ lines matching keepLines", output)


def test_a_failing_row_does_not_make_the_rest_of_a_table_routine():
    rows = ["NAME  READY  STATUS", *filled("@  1/1  Running"), "till  0/1  CrashLoopBackOff"]
    assert tokens(slim(rows, 1000).text) > 900
