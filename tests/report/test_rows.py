import random

import pytest

import slimtui
from slimtui.engines.result import Fate
from slimtui.engines.text.ranges import Ranges
from slimtui.report.comparison.rows import RowMap
from tests.engines.texts import random_block


def random_runs(chance, size):
    starts = [chance.randrange(size) for _ in range(chance.randrange(6))]
    return [(start, start + chance.randrange(9)) for start in starts]


@pytest.mark.parametrize("seed", range(40))
def test_ranges_behave_as_sets(seed):
    chance = random.Random(seed)
    a, b = random_runs(chance, 40), random_runs(chance, 40)

    def members(runs):
        return {line for run in runs for line in range(*run)}

    assert members(Ranges(a) | b) == members(a) | members(b)
    assert members(Ranges(a) - Ranges(b)) == members(a) - members(b)
    assert {line for line in range(50) if line in Ranges(a)} == members(a)
    assert len(Ranges(a)) == len(members(a))


@pytest.mark.parametrize("engine", ["token-slimmer", "noise-filter", "focus"])
@pytest.mark.parametrize("seed", range(30))
def test_rows_show_every_line_of_both_sides_once(engine, seed):
    chance = random.Random(seed)
    blocks = [random_block(chance) for _ in range(chance.choice([1, 1, 2]))]
    budget = {} if engine == "noise-filter" else {"maxResultTokens": chance.choice([30, 200])}
    slimmed = slimtui.slim(blocks, engine, command="npm test", options=budget)
    size = len(slimmed.lines)
    for revealed in (None, Ranges(random_runs(chance, size))):
        rows = RowMap(slimmed.spans, revealed)
        assert [n for row in rows for n in range(row.line, row.line + row.lines)] == [*range(size)]
        output = {
            row.output_line: slimmed.lines[row.line]
            if row.span.fate is Fate.KEPT and row.lines
            else row.span.output[row.offset]
            for row in rows
            if row.output_line is not None
        }
        assert "\n".join(output[n] for n in range(len(output))) == slimmed.text
        for line in range(size):
            row = rows[rows.index_of(line)]
            assert row.line <= line < row.line + row.lines
