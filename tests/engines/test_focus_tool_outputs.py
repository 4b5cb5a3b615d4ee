"""What a reader must see of many tools' long outputs, and what need not fill the budget."""

import random

import pytest

import slimtui
from slimtui.engines.measure import tokens
from tests.engines.tool_outputs import OUTPUTS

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


def test_a_rare_code_in_a_flood_stays():
    lines = [f"ERROR request {n} got status {401 if n == 444 else 503}" for n in range(900)]
    output = slimtui.slim("\n".join(lines)).text
    assert lines[444] in output
    assert "repeated failures" in output
