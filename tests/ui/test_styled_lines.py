import random

import pytest

from slimtui.report.words import plain
from slimtui.ui import lines
from slimtui.ui.themes.glyphs import to_ascii
from tests.awkward import LINES, is_inert


def random_line(chance):
    return [(plain(chance.choice(LINES))[: chance.randrange(50)], "muted") for _ in range(3)]


def text_of(*lines):
    return "".join(text for line in lines for text, _roles in line)


@pytest.mark.parametrize("seed", range(60))
def test_lines_keep_to_their_width_and_lose_nothing(seed):
    chance = random.Random(seed)
    line, width = random_line(chance), chance.randrange(2, 60)
    assert lines.width_of(lines.cut(line, chance.randrange(40), width)) == width
    assert lines.width_of(lines.fit(line, width)) == width
    assert all(lines.width_of(part) <= width for part in lines.split(line, width))
    assert text_of(*lines.split(line, width)) == text_of(line)
    assert text_of(*lines.wrap(line, width)) == text_of(line)


@pytest.mark.parametrize("line", LINES)
def test_plain_text_is_inert(line):
    assert is_inert(plain(line))
    assert plain(line).encode()


def test_ascii_stand_ins_leave_peoples_words():
    assert to_ascii("│▁█ ⟪订单⟫ → …") == "|.# <订单> > ~"
