import io
import json

import pytest

from slimtui.commands.main import main
from tests.agents.dsh_homes import INSERT, make_home

APPLIED = INSERT + "      config:\n        maxResultTokens: 3000\n"
SET = ["--set", "maxResultTokens=3000"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(tmp_path, capsys):
    def run(*arguments):
        status = main(["apply", "--home", str(tmp_path), *arguments])
        return status, *capsys.readouterr()

    return run


def test_without_a_terminal_it_needs_yes(tmp_path, run):
    path = make_home(tmp_path)
    status, out, err = run(*SET)
    assert (status, path.read_text()) == (1, INSERT)
    assert "+        maxResultTokens: 3000" in out
    assert "--yes" in err
    assert (run(*SET, "--dry-run", "--yes")[0], path.read_text()) == (0, INSERT)
    assert (run(*SET, "--yes")[0], path.read_text()) == (0, APPLIED)
    assert "Nothing to change" in run(*SET)[1]
    assert (run("--undo", "--yes")[0], path.read_text()) == (0, INSERT)


@pytest.mark.parametrize(("answer", "status", "text"), [("y\n", 0, APPLIED), ("\n", 1, INSERT)])
def test_a_terminal_is_asked(tmp_path, run, monkeypatch, answer, status, text):
    path = make_home(tmp_path)
    monkeypatch.setattr("sys.stdin", Terminal(answer))
    assert (run(*SET)[0], path.read_text()) == (status, text)


@pytest.mark.parametrize("answer", ["2", "sdk"])
def test_a_terminal_chooses_among_profiles(tmp_path, run, monkeypatch, answer):
    web, sdk = make_home(tmp_path), make_home(tmp_path, profile="sdk")
    monkeypatch.setattr("sys.stdin", Terminal(f"{answer}\ny\n"))
    status, _out, err = run(*SET)
    assert (status, web.read_text(), sdk.read_text()) == (0, INSERT, APPLIED)
    assert "1) web  2) sdk" in err


def test_json_tells_what_was_written(tmp_path, run):
    path = make_home(tmp_path)
    told = json.loads(run(*SET, "--yes", "--json")[1])
    assert (told["written"], told["path"]) == (True, str(path))
    assert told["changes"] == [{"key": "maxResultTokens", "old": "2000", "new": "3000"}]


def test_a_plugin_that_is_not_installed_gives_its_snippet(tmp_path, run):
    make_home(tmp_path, "[]")
    status, out, err = run(*SET, "--yes")
    assert status == 1
    assert "not installed" in err
    make_home(tmp_path, out)
    assert "Nothing to change" in run(*SET)[1]


def test_a_bad_value_is_refused_and_a_bad_config_mended(tmp_path, run):
    path = make_home(tmp_path, APPLIED.replace("3000", "3_000"))
    assert "whole number" in run("--set", "maxResultTokens=-1", "--yes")[2]
    assert (run(*SET, "--yes")[0], path.read_text()) == (0, APPLIED)


def test_a_suite_plugin_has_its_own_row(tmp_path, run):
    path = make_home(tmp_path, "- insert: [{id: context-audit}]\n")
    assert "one plugin at a time" in run(*SET, "--set", "context-audit.topOffenders=3")[2]
    assert run("--set", "context-audit.topOffenders=3", "--yes")[0] == 0
    assert path.read_text() == "- insert: [{id: context-audit, config: {topOffenders: 3}}]\n"


def test_the_files_text_cannot_drive_the_terminal(tmp_path, run):
    make_home(tmp_path, INSERT + "# [/red] \u202e\n")
    assert "# [/red] \ufffd" in run(*SET, "--dry-run")[1]


def test_the_demo_is_never_written(capsys):
    assert main(["apply", "--demo", *SET, "--yes"]) == 1
    assert "demo store" in capsys.readouterr().err


def test_another_agents_home_gets_an_explanation(shared, capsys):
    assert main(["apply", "--home", str(shared / "data" / "codex"), *SET, "--yes"]) == 1
    assert "Codex cannot replace" in capsys.readouterr().err
