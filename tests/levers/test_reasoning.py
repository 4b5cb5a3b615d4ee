import random

from slimtui.engines import get_engine
from slimtui.engines.result import Fate, Reason
from slimtui.engines.text.measure import tokens
from slimtui.levers.reasoning.cutting import MARKER, MARKER_COST, CutReasoning


def cut(text, budget):
    settings = get_engine("token-slimmer").defaults()
    return CutReasoning(text, settings.with_values({"reasoning.budgetTokens": budget}))


def test_a_block_within_budget_or_without_room_stays():
    text = "x" * 360
    assert [cut(text, budget).changed for budget in (100, 99, MARKER_COST, 0)] == [
        False,
        True,
        False,
        False,
    ]


def test_whole_paragraphs_stay_at_both_ends():
    # Each costs 10 + 2. Of 50, the opening gets 27 and the closing 23.
    paragraphs = [letter * 36 for letter in "abcdefghij"]
    result = cut("\n\n\n".join(paragraphs), MARKER_COST + 50)
    assert result.text == "\n\n".join([*paragraphs[:2], MARKER, paragraphs[-1]])
    assert [result.explain(line).reason for line in (0, 6, 27)] == [
        Reason.OPENING,
        Reason.NO_ROOM,
        Reason.CLOSING,
    ]


def test_too_few_paragraphs_are_cut_by_length_in_utf16_units():
    result = cut("😀" * 180, MARKER_COST + 25)
    assert result.text == "😀" * 24 + "\ud83d" + MARKER + "\ude00" + "😀" * 20


def test_the_spans_rebuild_the_text():
    rng = random.Random(0)
    pieces = ["\n", "\n\n", "\n\n\n", "\n" * 60, "word " * 5, "想一想", "x" * 200, "😀"]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 25)))
        result = cut(text, rng.randint(10, 150))
        rebuilt, line = [], 0
        for span in result.spans:
            assert (span.start, span.at) == (line, len(rebuilt))
            assert span.stop >= span.start
            kept = span.fate is Fate.KEPT
            rebuilt += result.lines[span.start : span.stop] if kept else span.output
            line = span.stop
        assert line == len(result.lines) == len(result.heat())
        assert "\n".join(rebuilt) == result.text
        assert result.stats["tokensOut"] == tokens(result.text)
