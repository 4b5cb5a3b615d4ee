import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

from slimtui import __version__
from slimtui.agents.homes import DEMO
from slimtui.commands.main import COMMANDS, main
from tests.awkward import awkward_home, is_inert
from tests.engines.texts import service_log

REPORTS = ["inspect", "ledger", "findings", "tune", "context", "snapshots"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main([*map(str, arguments)]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return run


def test_without_a_store_the_demo_opens_and_says_so(run):
    ledger = run("ledger", "--json")
    counters = ("recoveryBypassed", "recoveryUnverified", "payloadLinesPreserved")
    assert ledger["demo"] is True
    assert all(ledger["totals"][name] > 0 for name in counters)
    assert {"byTool", "byType", "bySession"} <= ledger.keys()
    assert run("inspect", "pwsh", "1", "--json")[0]["demo"] is True
    assert next(csv.DictReader(io.StringIO(run("ledger", "--csv"))))["demo"] == "true"
    printed = run("inspect", "pwsh", "1")
    assert all(word in printed for word in ("demo data", "ORIGINAL", "SLIMMED", *counters))


def test_inspect_lists_the_largest_first(run):
    rows = run("inspect", "PWSH", "3", "--json")
    sizes = [row["tokensIn"] for row in rows]
    assert sizes == sorted(sizes, reverse=True)
    assert [row["tool"] for row in rows] == ["pwsh"] * 3
    assert {"session", "callId", "original", "slimmed", "tokensOut"} <= rows[0].keys()
    tools = [row["tool"] for row in run("inspect", "list", "--json")]
    assert len(tools) == len(set(tools)) > 3


def test_set_overrides_the_config(run):
    loose, tight = (
        run("inspect", "pwsh", "1", "--json", "--set", f"maxResultTokens={budget}")[0]
        for budget in (4000, 1000)
    )
    assert tight["tokensOut"] < loose["tokensOut"] < loose["tokensIn"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_gives_the_same_however_it_was_saved(run, tmp_path, encoding):
    path, text = tmp_path / "build.log", service_log(400) + "\n错误：无法连接\n"
    path.write_bytes(text.encode())
    clean = run("inspect", "--file", path, "--json")
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert run("inspect", "--file", path, "--json") == clean
    assert clean[0]["changed"]


def test_a_file_can_be_the_output_of_a_command(run, tmp_path):
    path = tmp_path / "tests.log"
    path.write_text("✓ adds tax\n" * 400, encoding="utf-8")
    flags = ("inspect", "--file", path, "--engine", "noise-filter", "--json")
    assert not run(*flags)[0]["changed"]
    assert run(*flags, "--command", "npm test")[0]["changed"]


def test_a_pipe_can_be_inspected_as_a_read():
    command = [sys.executable, "-m", "slimtui", "inspect", "--file=-", "--kind=read", "--json"]
    [row] = json.loads(subprocess.check_output(command, input=b"a = 1\nb = 2\n"))
    assert "2: b = 2" in row["original"]


def test_tune_gives_the_asked_pairs_and_a_recommendation(run):
    tuned = run("tune", "--json", "--budgets", "4000/12000,2000/5000", "--engines")
    assert [p["maxResultTokens"] for p in tuned["points"]] == [4000, 2000]
    assert tuned["recommended"]["blindEdits"] == 0
    assert set(tuned["engines"]) == {"token-slimmer", "noise-filter", "focus", "once"}
    totals = run("ledger", "--json")["totals"]
    assert {key: tuned["points"][1][key] for key in totals} == totals


def test_a_against_b_adds_up(run):
    flags = ("--budgets", "2000/5000", "--against", "maxResultTokens=3000")
    against = run("tune", "--json", *flags)["against"]
    by_result = sum(row["b"] - row["a"] for row in against["results"])
    assert by_result == against["b"]["tokensOut"] - against["a"]["tokensOut"] > 0


def test_findings_match_the_ledgers_counts(run):
    totals, findings = run("ledger", "--json")["totals"], run("findings", "--json")
    counted = totals["blindEdits"] + totals["otherFindings"] + totals["fetchedAgain"]
    assert len(findings) == counted
    blind = run("findings", "--json", "--kind", "blind-edit")
    assert len(blind) == totals["blindEdits"] > 0
    assert all(row["needed"] in row["hidden"] and row["later"]["tool"] == "edit" for row in blind)


def test_dates_and_projects_narrow_the_ledger(run):
    assert run("ledger", "--json", "--until", "2001-01-01")["totals"]["results"] == 0
    narrowed = run("ledger", "--json", "--since", "2001-01-01", "--project", "SHOP")
    assert narrowed["totals"] == run("ledger", "--json")["totals"]


def test_snapshots_are_verified_and_can_be_printed(run):
    listed = run("snapshots", "--json")["snapshots"]
    assert sorted({row["state"] for row in listed}) == ["changed", "intact"]
    intact = next(row for row in listed if row["state"] == "intact")
    assert len(run("snapshots", intact["artifactId"][:8]).encode()) == intact["bytes"]


def test_a_recorded_result_that_differs_from_the_prediction_is_reported(run, tmp_path):
    home = shutil.copytree(DEMO, tmp_path / "home")
    assert run("ledger", "--json", "--home", home)["plugin"]["differing"] == []
    run("apply", "--home", home, "--yes", "--set", "headBudgetRatio=0.9")
    assert run("ledger", "--json", "--home", home)["plugin"]["differing"]
    assert "may not be 1.1.0" in " ".join(run("ledger", "--full", "--home", home).split())


@pytest.mark.parametrize("command", REPORTS)
@pytest.mark.parametrize("flags", [[], ["--json"], ["--lang", "zh"]])
def test_no_report_lets_a_control_code_through(run, capsys, tmp_path, command, flags):
    assert main([command, "--home", str(awkward_home(tmp_path)), *flags]) == 0
    captured = capsys.readouterr()
    assert captured.out
    assert is_inert(captured.out + captured.err)


def test_csv_cells_stay_text(run, tmp_path):
    rows = csv.DictReader(io.StringIO(run("ledger", "--csv", "--home", awkward_home(tmp_path))))
    names = [row["name"] for row in rows]
    assert any(name.startswith("'=cmd") for name in names)
    assert not any(name.startswith("=") for name in names)


@pytest.mark.parametrize("command", REPORTS)
def test_no_report_changes_a_store(run, tmp_path, command):
    home = shutil.copytree(DEMO, tmp_path / "home")
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    run(command, "--json", "--home", home, *["--budgets=2000/5000"] * (command == "tune"))
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "zsh"], "Its tools: "),
        (["inspect", "pwsh", "0"], "COUNT must be"),
        (["ledger", "--home", "no-such-home"], "no-such-home"),
        (["ledger", "--set", "maxResultTokens=-1"], "maxResultTokens must be"),
        (["ledger", "--set", "maxTokens=5"], "has no option maxTokens"),
        (["ledger", "--since", "yesterday"], "not a date"),
        (["inspect", "--file", "no-such-file"], "no-such-file"),
        (["inspect", "--theme", "neon"], "there is no theme neon"),
        (["tune", "--target", "most"], "not a percentage"),
        (["ledger", "--lang", "fr"], "en or zh"),
        (["audit"], "invalid choice"),
    ],
)
def test_bad_usage_exits_with_its_cause(capsys, arguments, message):
    assert main(arguments) == 1
    captured = capsys.readouterr()
    assert message in captured.err
    assert captured.out == ""


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_has_examples(capsys, command):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    assert "examples:" in capsys.readouterr().out


def test_version_and_completion(run, capsys):
    script = run("completion", "bash")
    assert all(flag in script for flag in ("--max-blind-edits", "--save-original"))
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"slimtui {__version__}\n"
