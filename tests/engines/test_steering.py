import re

import pytest

import slimtui
from slimtui.engines import get_engine, steering
from slimtui.engines.context import Origin
from slimtui.errors import SlimtuiError

DEFAULTS = get_engine("focus").defaults()
RULES = DEFAULTS.with_values(
    {
        "toolBudgets": ["Grep=4000", "bash=900"],
        "commandBudgets": ["git=700", "git diff=none", "pytest = 300", "Get-ChildItem=50"],
    }
)


@pytest.mark.parametrize(
    ("tool", "command", "budget"),
    [
        ("grep", "", 4000),
        ("read", "", 5000),
        ("glob", "", 2000),
        ("bash", "ls", 900),
        ("bash", "git log -p", 700),
        ("bash", "git diff HEAD~1", 0),
        ("bash", "git difftool", 700),
        ("bash", "cd app && CI='a b' timeout 60 python3 -m pytest -q 2>&1 | tail", 300),
        ("bash", "pytest; git status", 700),
        ("bash", "pytest; git diff", 0),
        ("bash", "echo 'a; git diff'", 900),
        ("pwsh", r'& "C:\Program Files\Git\git.exe" diff', 0),
        ("pwsh", "get-childitem -Recurse", 50),
    ],
)
def test_the_most_specific_budget_applies(tool, command, budget):
    assert steering.budget_for(Origin(tool, command), RULES) == budget


def test_a_command_without_a_budget_is_left_whole():
    text = "one more line\n" * 2000
    options = {"commandBudgets": ["git diff=0"]}
    assert not slimtui.slim(text, command="git diff", options=options).changed
    assert slimtui.slim(text, command="git log", options=options).changed


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        (Origin("bash", "cd x && go test ./..."), "go test"),
        (Origin("bash", "python build.py"), "python"),
        (Origin("grep"), "grep"),
    ],
)
def test_a_budget_is_set_changed_and_removed_from_a_call(origin, name):
    assert steering.budget_name(origin) == name
    settings = DEFAULTS
    for budget in (300, 0):
        settings = steering.with_own_budget(settings, origin, budget)
        assert steering.budget_for(origin, settings) == budget
    assert steering.with_own_budget(settings, origin, None) == DEFAULTS


def test_a_pattern_from_a_line_matches_its_like():
    pattern = steering.pattern_for("  12→2026-03-04 10:00:01 \x1b[32msent\x1b[0m a1b2c3d4 (3 [kB])")
    assert re.search(pattern, "sent   99fe01aa (120 [kB])")
    assert not re.search(pattern, "lost 99fe01aa (120 [kB])")


@pytest.mark.parametrize(
    "values", [{"keepLines": ["(a"]}, {"toolBudgets": ["grep"]}, {"commandBudgets": ["ls=-1"]}]
)
def test_a_bad_rule_is_refused(values):
    with pytest.raises(SlimtuiError):
        DEFAULTS.with_values(values)
