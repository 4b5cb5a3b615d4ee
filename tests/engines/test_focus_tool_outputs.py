"""What a reader must see of many tools' long outputs, and what need not fill the budget."""

import random

import pytest

import slimtui
from slimtui.engines.text.failures import find_incidents
from slimtui.engines.text.measure import tokens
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
