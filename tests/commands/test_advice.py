"""The ranked list, the curves and the spend by group, over homes in two currencies."""

import csv
import io
import json
import re
import shlex
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from rich.console import Console
from rich.text import Text

from slimtui.commands.main import main
from slimtui.commands.printing import print_report
from slimtui.ledger.figures import Totals
from slimtui.report.charts import Sentence, share_bar
from slimtui.report.ledger.summary import hiding_sentences
from tests.commands.test_ledger import FILE
from tests.demo_session import copy_recorded_demo
from tests.stores.agent_rows import claude_step, codex, codex_step, save

START = 1_780_000_000


def long_session(home, name="long", steps=150, project="/w/shop", folder="p"):
    """It reads one file again and again, and grows by 3,000 tokens a request."""
    rows = []
    for step in range(steps):
        call, result = claude_step(f"{name}{step}", f"c{step}", FILE, "Read", file_path="/w/a.py")
        call["message"]["model"] = "claude-opus-4-6"
        call["message"]["usage"] = {
            "input_tokens": 5,
            "cache_creation_input_tokens": 2995,
            "cache_read_input_tokens": 20_000 + 3000 * step,
            "output_tokens": 50,
        }
        time = datetime.fromtimestamp(START + 20 * step, UTC).isoformat()
        rows += [
            row | {"timestamp": time, "sessionId": name, "cwd": project} for row in (call, result)
        ]
    save(home / f"projects/{folder}/{name}.jsonl", rows)
    return home


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def claude(user_home):
    return long_session(user_home / ".claude")


@pytest.fixture
def two_currencies(claude, user_home):
    long_session(claude, "short", 5, "/w/blog")
    copy_recorded_demo(user_home / ".dsh")


def test_the_list_is_ranked_and_each_command_gives_its_saving(run, claude):
    found = run("ledger", "--json")
    levers = {each["name"]: each for each in found["levers"]}
    shares = [each["netSavedPercentOfBill"] for each in found["levers"]]
    assert shares == sorted(shares, reverse=True)
    assert (levers["compactAt"]["hides"], levers["slimming"]["hides"]) == (True, False)
    assert found["advised"]["nothingHidden"]["netSavedPercentOfBill"] == pytest.approx(
        levers["slimming"]["netSavedPercentOfBill"]
    )
    assert found["money"]["netSavedPercentOfBill"] == found["totals"]["netSavedPercentOfBill"]
    _slimtui, command, *flags = shlex.split(levers["compactAt"]["command"])
    assert (command, flags[0]) == ("apply", "--set")
    together = run("ledger", "--json", *flags)["money"]["netSavedPercentOfBill"]
    assert together == pytest.approx(found["advised"]["all"]["netSavedPercentOfBill"], abs=0.01)
    assert max(shares) <= together < sum(shares)


def test_a_saving_that_hides_is_a_range_and_has_its_own_total(run, claude):
    printed, found = run("ledger"), run("ledger", "--json")
    lever = next(each for each in found["levers"] if each["hides"])
    low, high = lever["leastNetSavedPercentOfBill"], lever["netSavedPercentOfBill"]
    assert low < high
    [(shown_low, shown_high)] = re.findall(r"Compact at .* ([\d.]+)% to ([\d.]+)%", printed)[:1]
    assert (float(shown_low), float(shown_high)) == pytest.approx((low, high), abs=0.06)
    for words in (
        "With nothing hidden",
        "With earlier compaction too",
        "of your usage",
        "a quarter more",
    ):
        assert words in printed
    assert "a month" not in printed


def test_what_is_switched_on_is_not_advised_again_and_counts_as_current(run, claude):
    before = run("ledger", "--json")
    [lever] = (each for each in before["levers"] if each["name"] == "compactAt")
    run(*shlex.split(lever["command"])[1:], "--yes")
    after = run("ledger", "--json")
    assert "compactAt" not in [each["name"] for each in after["levers"]]
    assert after["money"]["netSavedPercentOfBill"] > before["money"]["netSavedPercentOfBill"]


def test_codex_is_promised_nothing_from_an_engine_unless_it_asks(run, user_home):
    steps = [row for name in "ab" for row in codex_step(name, FILE, cmd="cat a.py")]
    save(user_home / ".codex/sessions/rollout-a.jsonl", [codex("session_meta", id="a"), *steps])
    assert "would save" not in run("ledger", "--full") + run("tune") + run("findings")
    assert "once" not in run("ledger") + run("tune") + run("findings")
    assert "once would save" in run("ledger", "--engine", "once")
    assert run("ledger", "--json")["levers"] == []


def test_tune_gives_the_curve_on_which_the_advice_lies(run, claude):
    curve = run("tune", "--json")["levers"]["compactAt"]
    [advised] = (point for point in curve if point["recommended"])
    [listed] = (each for each in run("ledger", "--json")["levers"] if each["name"] == "compactAt")
    assert {key: advised[key] for key in listed.keys() & advised} == {
        key: listed[key] for key in listed.keys() & advised
    }
    assert curve[0]["harm"]["compactions"] > advised["harm"]["compactions"]
    printed = run("tune", "--set", "compactAt=167000")
    assert f"{advised['settings']['compactAt']} ★" in printed and "167000 ▲" in printed
    assert "once 0/0" not in printed


def test_currencies_are_never_added(run, two_currencies):
    both, alone = run("ledger", "--json"), {}
    for agent, sign in (("claude", "$"), ("dsh", "¥")):
        alone[sign] = own = run("ledger", "--json", "--agent", agent)
        assert both["byAgent"][agent] == own["byAgent"][agent]
        assert own["byAgent"][agent]["spent"] == pytest.approx(own["money"]["bill"]["total"])
        assert both["byCurrency"][sign]["totals"] == own["totals"]
        assert f"{sign}{own['money']['bill']['total']:.2f} went on" in run("ledger")
    assert both["totals"]["moneySaved"] == alone[both["money"]["currency"]]["totals"]["moneySaved"]
    assert both["totals"]["results"] == sum(own["totals"]["results"] for own in alone.values())
    listed = [(e["currency"], e["netSavedPercentOfBill"]) for e in both["levers"]]
    assert listed == [(s, e["netSavedPercentOfBill"]) for s in alone for e in alone[s]["levers"]]


def test_a_command_names_its_agent_wherever_the_user_has_several(run, two_currencies):
    for flags in ([], ["--agent", "claude"]):
        levers = run("ledger", "--json", *flags)["levers"]
        assert all(each["command"].endswith(f" --agent {each['agent']}") for each in levers)


def test_each_kind_of_spend_adds_up_to_the_bill_in_the_csv(run, two_currencies):
    rows = list(csv.DictReader(io.StringIO(run("ledger", "--csv"))))
    totals = {row["currency"]: float(row["spent"]) for row in rows if row["group"] == "totals"}
    assert totals.keys() == {"$", "¥"}
    for group in ("byAgent", "byProject", "bySubagent", "bySession"):
        for sign, total in totals.items():
            own = (row for row in rows if (row["group"], row["currency"]) == (group, sign))
            assert sum(float(row["spent"]) for row in own) == pytest.approx(total, abs=1e-4)
    assert {"/w/shop", "/w/blog"} < {row["name"] for row in rows if row["group"] == "byProject"}


def test_a_shared_page_has_the_list_and_names_no_project(run, two_currencies, tmp_path):
    run("export", "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Compact at" in page.partition("</section>")[0]
    assert "blog" not in page and "slimtui status" not in page


def test_the_costliest_results_are_the_top_of_the_full_list(run, user_home):
    long_session(user_home / ".claude", "dear", 4)
    cheap = long_session(user_home / ".claude", steps=12) / "projects/p/long.jsonl"
    cheap.write_bytes(cheap.read_bytes().replace(b"claude-opus-4-6", b"costs-nothing"))
    short, full = (
        [
            line.split()
            for line in run("ledger", *flags).partition("cost most\n")[2].split("\n")[1:6]
        ]
        for flags in ([], ["--full"])
    )
    assert short == full
    assert run("ledger", "--json")["costliest"][0]["session"] == "dear"


def test_a_report_gives_up_blank_lines_to_stay_on_the_screen_and_never_breaks_a_command():
    command = "slimtui apply --set " + "x" * 30
    sections = ["one", "two", [Sentence(command, "accent")]]
    console = Console(file=(out := io.StringIO()), width=40, height=6)
    print_report(console, sections, ["more"])
    assert out.getvalue() == f"one\n\ntwo\n{command}\n"


def test_a_time_without_requests_gets_no_empty_table(run, claude):
    assert "By session" not in run("ledger", "--since", "2030-01-01")


def test_shares_a_few_points_apart_get_different_bars():
    assert len({share_bar(share) for share in (0.358, 0.37, 0.395)}) == 3


@pytest.mark.parametrize("stale", [0, 2])
def test_the_model_gets_every_line_only_while_no_reference_is_stale(stale):
    [sentence] = hiding_sentences(SimpleNamespace(totals=Totals(staleReferences=stale)))
    assert ("every line" in sentence.text, "stale reference 2" in sentence.text) == (
        not stale,
        stale > 0,
    )


@pytest.mark.parametrize("flags", [[], ["--set", "compactAt=167000"]])
def test_the_list_stays_on_a_small_screen(run, two_currencies, user_home, monkeypatch, flags):
    other = long_session(user_home / "other", "longer", 170)
    homes = [f"--home={home}" for home in (user_home / ".claude", user_home / ".dsh", other)]
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    printed = Text.from_ansi(run("ledger", *homes, *flags)).plain
    rows = [
        line[at : at + 80] for line in printed.splitlines() for at in range(0, len(line) or 1, 80)
    ]
    screen = "\n".join(rows[-23:])
    assert all(words in screen for words in ("Worth doing", "1. ", "nothing hidden", "Next: "))
    assert "more; --full lists all." in screen
