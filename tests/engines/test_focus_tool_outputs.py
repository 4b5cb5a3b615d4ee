"""What a reader must see of many tools' long outputs, and what need not fill the budget."""

import random

import pytest

import slimtui
from slimtui.engines.text.failures import find_incidents
from slimtui.engines.text.measure import tokens
from tests.engines import java_builds
from tests.engines.tool_outputs import OUTPUTS, names

# Its outline alone, with a marker after each file, is over the default budget.
BUDGETS = {"diff_of_many_files": 2300}


@pytest.mark.parametrize("name", OUTPUTS)
def test_what_a_reader_must_see_stays(name):
    case = OUTPUTS[name](random.Random(name))
    budget = BUDGETS.get(name, 2000)
    output = slimtui.slim(case.text, options={"maxResultTokens": budget}).text
    assert tokens(case.text) > budget
    assert [part for part in case.must_keep if part not in output] == []
    assert tokens(output) <= min(case.most_tokens, budget)


@pytest.mark.parametrize(
    "template",
    ["src/cart.py:{}: error: Missing return statement", "FAILED tests/test_cart.py::test_sum[{}]"],
)
def test_failures_of_many_places_or_tests_are_no_flood(template):
    output = slimtui.slim("\n".join(map(template.format, range(900)))).text
    assert tokens(output) > 1800


@pytest.mark.parametrize(
    "title",
    [
        "--- {} ---",
        "=== {} ===",
        "> Task :{}:lint",
        "> {}@1.0.0 build",
        "[INFO] --- jar:3.3:jar (default) @ {} ---",
        "Step 3/9 : RUN {}",
        "make[1]: Entering directory '/src/{}'",
        "::group::{}",
        "# example.com/{}",
        "【{}】",
    ],
)
def test_a_failure_brings_the_title_of_its_step(title):
    pick = random.Random(title)
    steps = [
        [title.format(step), *(f"linked {name}" for name in names(pick, 20))]
        for step in names(pick, 60)
    ]
    steps[31][14] = "Error: checksum mismatch"
    output = slimtui.slim("\n".join(line for step in steps for line in step)).text
    assert steps[31][0] in output
    assert steps[31][14] in output


@pytest.mark.parametrize(
    "word", ["エラー", "Fehler", "schwerwiegender Fehler", "erreur\xa0", "erreur fatale", "ошибка"]
)
def test_a_translated_compiler_error_is_a_failure(word):
    assert find_incidents([f"cart.c:4:9: {word}: total"])
    assert not find_incidents([f"cart.c:4:9: Anmerkung: kein {word} hier"])


def test_a_rare_code_in_a_flood_stays():
    lines = [f"ERROR request {n} got status {401 if n == 444 else 503}" for n in range(900)]
    output = slimtui.slim("\n".join(lines)).text
    assert lines[444] in output
    assert "repeated failures" in output


@pytest.mark.parametrize("form", java_builds.FORMS)
@pytest.mark.parametrize("kinds", [1, None], ids=["one message", "many messages"])
@pytest.mark.parametrize("tests_pass", [True, False])
def test_compiler_errors_come_before_a_frameworks_frames(form, kinds, tests_pass):
    log, errors = java_builds.failed_build(len(form), form, 30, kinds, goes_on=True)
    text = slimtui.slim(log if tests_pass else log.replace("Errors: 0", "Errors: 1"), "focus").text
    assert [error for error in errors if error not in text] == []


@pytest.mark.parametrize(
    "form",
    [
        *("PASS: {}", "[PASS] {}", "{} - passed", "✅ {}", "(pass) {} [3ms]", "[通过] {}"),
        *("{} ... ok (3ms)", "web:test:   ✓ {}", "ok 7 - {}\n  ---\n  duration_ms: 0.3\n  ..."),
    ],
)
def test_passing_tests_are_counted_though_there_is_room(form):
    pick = random.Random(1)
    words = ["error", "handles", "an", "empty", "cart", "rounds", "fails", "when", "refunds"]
    lines = [form.format(" ".join(pick.choices(words, k=pick.randint(3, 7)))) for _ in range(500)]
    lines[300] = "AssertionError: expected 1 to equal 2"
    text = slimtui.slim("\n".join(lines), "focus").text
    assert lines[300] in text
    assert "passing tests" in text
    assert text.count("\n") < 25
