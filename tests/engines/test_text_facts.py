"""Measures, content types, sketches and markers."""

import json
import random
from pathlib import Path

import pytest

import slimtui
from slimtui.engines import recognise
from slimtui.engines.base import TextStats
from slimtui.engines.text.content_type import _is_deep_json, content_type
from slimtui.engines.text.measure import tokens, units, weigh
from slimtui.engines.text_stats import measure_text
from slimtui.engines.token_slimmer.markers import note_in, recovery_note
from tests.engines import reference
from tests.engines.texts import hard_inputs, random_block, service_log

NOTE = recovery_note(r"C:\Users\小明\.dsh\block-0.txt", 900)
GAP = "⟪[... 87 lines omitted, source lines 42-128 (slimmed v1)]⟫"
CUT = "⋮⟪[... 947 chars omitted (slimmed v1)]⟫"
SUPPRESSED = "[dsh-token-slim] suppressed 80 of 87 lines (2892 -> 190 chars); errors preserved"


def test_each_unit_is_wide_or_narrow_as_the_plugin_has_it():
    for start in range(0, 0x10000, 4):
        text = "".join(map(chr, range(start, start + 4)))
        wide = sum(reference.has(reference.WIDE, unit) for unit in text)
        assert weigh(text) == (wide, 4 - wide), hex(start)


def test_an_emoji_is_two_units():
    assert (units("a😀"), units("\ud83d"), tokens("😀😀"), tokens("错误 ok"), tokens("")) == (
        3,
        1,
        2,
        3,
        0,
    )


def test_content_type_equals_the_literal_rules():
    for seed in range(600):
        text = random_block(random.Random(seed))
        assert content_type(text) == reference.content_type(reference.to_units(text)), seed


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("x" * 3988 + "\ndiff --git a", "diff"),
        ("😀" + "x" * 3987 + "\ndiff --git a", "text"),
        ("\n" * 196 + "INFO a\n" * 50, "text"),
        ("\n" * 195 + "INFO a\n" * 50, "log"),
        ("[1, NaN]", "text"),
        (f"[{'9' * 5000}]", "json"),
        ("[" * 5000 + "]" * 5000, "json"),
        ("[" * 5000 + "]" * 4999, "text"),
    ],
    ids=range(8),
)
def test_content_type_at_its_limits(text, kind):
    assert content_type(text) == kind


def test_deep_json_has_the_grammar_of_json():
    rng = random.Random(1)
    pieces = [*'[]]{}},:"', '"a"', '{"a":', "1", "1", "-", "01", "1.5e3", "null", " ", r'"\x"']
    valid = 0
    for _ in range(20_000):
        text = "[" + "".join(rng.choices(pieces, k=rng.randrange(6))) + "]"
        try:
            expected = json.loads(text) is not None
        except ValueError:
            expected = False
        valid += expected
        assert _is_deep_json(text) == expected, text
    assert valid > 1000


def test_sketch():
    assert measure_text(["a😀😀\n\n\nb", "[1, 2, 3]\n"]) == TextStats(
        6, 19, 6, 2, "json", 9, 2, False
    )
    assert measure_text(["a\r\n\r\nb"]).padded_blanks
    assert measure_text([]) == TextStats(0, 0, 0, 0, "text", 0, 0, False)


@pytest.mark.parametrize(
    "text",
    [
        f"A marker looks like this:\n\n```\n{GAP}\n⟪×4 identical lines⟫\n⟪⋯⟫\n```\n",
        f"Markers\n\n    {GAP}\n\nand `⟪+3 blank lines⟫` for blank runs.",
        f'assert slim(text) == "head{CUT}tail"',
        f"<path>a.md</path>\n<type>file</type>\n<content>\n1: {GAP}\n2: ⟪⋯⟫\n</content>",
        f"It ends with:\n{SUPPRESSED}",
    ],
)
def test_a_quoted_marker_is_ordinary_text(text):
    assert recognise([text]).engine is None


def test_our_own_sources_and_docs_only_quote_markers():
    root = Path(slimtui.__file__).parents[1]
    for pattern in ("slimtui/**/*.py", "tests/engines/*.py", "docs/*.md"):
        for path in root.glob(pattern):
            assert recognise([path.read_text(encoding="utf-8")]).engine is None, path


def test_the_note_is_that_of_a_real_marker():
    quoted = f"⟪[... 2 lines, 9 tokens omitted — source lines 7-8. {recovery_note('/old', 8)}"
    text = f"{quoted} (slimmed v1)]⟫\n{service_log(900)}"
    slimmed = slimtui.slim(text, "token-slimmer", note=NOTE).text
    assert (note_in(text), note_in(slimmed)) == (None, NOTE)
    assert note_in(slimtui.slim(text, "token-slimmer").text) is None


def test_damaged_markers_never_raise():
    rng = random.Random(1)
    real = slimtui.slim(service_log(300), "token-slimmer", note=NOTE).text
    markers = [line for line in real.split("\n") if "⟪" in line] + [CUT, SUPPRESSED, "9" * 5000]
    for _ in range(3000):
        pieces = [
            marker[rng.choice([0, rng.randrange(60)]) : rng.choice([None, rng.randrange(60)])]
            for marker in rng.choices(markers, k=4)
        ]
        text = rng.choice(["", "\n"]).join(pieces)
        assert recognise([text]).engine in (None, "token-slimmer", "noise-filter")
        assert (note_in(text) or "") in text


@pytest.mark.parametrize("name", hard_inputs(0))
def test_hard_inputs_finish(name):
    """At this size a quadratic pattern would take minutes."""
    text = hard_inputs(150_000)[name]
    size = text.count("\n") + 1
    assert measure_text([text]).lines == size
    assert recognise([text]).engine is None
    eager = dict.fromkeys(["foldTemplatedLines", "stripTrailingWhitespace"], True)
    for engine, options in (("token-slimmer", {}), ("token-slimmer", eager), ("noise-filter", {})):
        result = slimtui.slim(text, engine, command="npm test", options=options)
        assert len(result.heat()) == result.spans[-1].stop == size
