import random

import pytest
from pytest import approx

from slimtui.bill.misses import Misses
from slimtui.bill.prompts import PART_OF_LABEL, REST, entry_sizes, prompts
from tests.ledger.histories import add, session_of


@pytest.mark.parametrize("seed", range(20))
def test_running_sums_equal_a_walk_back_from_each_prompts_end(seed):
    chance, session = random.Random(seed), session_of(12)
    for number in range(24):
        first = chance.choice([number // 2] * 5 + [chance.randrange(12)])
        stop = chance.choice([12] * 5 + [chance.randint(first, 12)])
        label = chance.choice(["system", "result", "reasoning", "reply"])
        add(session, label, chance.randint(1, 50), first, stop)
    entries, sizes = session.entries, entry_sizes(session)
    misses, surcharges = Misses(entries, sizes), [0.0] * len(entries)
    for prompt in prompts(session, sizes, {"deepseek-flash": 1.5}):
        left, surcharge = chance.choice([0, 7.5, 90, 5000]), chance.random()
        found, by_part = misses.add(prompt, left, surcharge), [0.0] * 4
        for position in reversed(prompt.carried):
            missed = min(left, sizes[position])
            left -= missed
            surcharges[position] += surcharge * missed / sizes[position]
            by_part[PART_OF_LABEL.get(entries[position].label, REST)] += missed * prompt.scale
        assert found == approx(by_part)
    assert misses.surcharges() == approx(surcharges)
