"""What holds of every result, tried on random mixtures of awkward text."""

import random
import re
from base64 import b64encode

import pytest

import slimtui
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.result import MAX_HEAT, Fate, Reason
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.measure import tokens
from slimtui.engines.text_stats import measure_text
from tests.benchmarks.evidence import shown

ENGINE = get_engine("focus")
NOTE = "full original: /store/1/block-0.txt — read it with offset=N to resume; 9 lines saved"
MARKER = re.compile(
    r"⟪… (file )?lines? (\d+)(?:-(\d+))? (omitted|shortened from \d+ characters)[;⟫]"
)
PLAIN = [
    "INFO served /cart/{n} in {n}ms",
    "ERROR retry {n} failed",
    "TypeError: item{n} is not a function\n    at add (cart.js:{n}:9)",
    "订单 {n} 处理完成 😀",
    "错误：库存 {n} 不足",
    "def total_{n}(cart):\n    return {n}",
    "@@ -{n},2 +{n},2 @@\n-old\n+new {n}",
    '{{"id": {n}, "state": "ready"}},',
    "src/cart.py:{n}:total = 0",
    "half a pair \ud83d {n}",
    "windows line {n}\r",
    "word " * 300,
    "",
    "   ",
]
DRESSED = [
    "\x1b[31mred {n}\x1b[0m",
    "10%\r50%\r100% of {n}",
    "2026-03-04T10:00:00.1234567Z step {n}",
    "⟪… lines 3-{n} omitted⟫",
    "⟪[... 9 lines omitted, source lines 1-9 (slimmed v1)]⟫",
]


def random_text(pick, kinds):
    kinds = pick.sample(kinds, pick.randint(1, 5))
    lines = [pick.choice(kinds).format(n=pick.randrange(999)) for _ in range(pick.randrange(250))]
    return "\n".join(lines) + pick.choice(["", "\n"])


def as_read(pick, text):
    first = pick.choice([1, 1, 99_950])
    style = pick.choice(["{}: {}", "{:6}→{}", "{}\t{}"])
    body = "\n".join(style.format(n, line) for n, line in enumerate(text.split("\n"), first))
    if style[2] != ":":
        return body
    return f"<path>/a.py</path>\n<type>file</type>\n<content>\n{body}\n\n(End of file)\n</content>"


def cases(count, kinds, smallest=1):
    for seed in range(count):
        pick = random.Random(seed)
        tool = pick.choice(["bash", "bash", "read"])
        blocks = [random_text(pick, kinds) for _ in range(pick.choice([1, 1, 1, 2, 5]))]
        if tool == "read":
            blocks = [as_read(pick, block) for block in blocks]
        analysis = ENGINE.analyse(blocks, Origin(tool))
        for _ in range(3):
            budget = smallest + int(2 ** pick.uniform(0, 12)) - 1
            values = {"maxResultTokens": budget, "readMaxResultTokens": budget}
            forced = pick.choice([None] * 9 + ["diff", "code", "json", "log", "search"])
            settings = ENGINE.defaults().with_values(values).with_intent_and_type(False, forced)
            result = analysis.select(settings, [pick.choice([NOTE, None])] * len(blocks))
            whole = ENGINE.leaves_whole(measure_text(blocks), Origin(tool), settings)
            assert whole != result.changed
            yield blocks, budget, result


def test_the_budget_is_a_ceiling_and_text_within_it_is_untouched():
    for blocks, budget, result in cases(250, PLAIN + DRESSED):
        assert len(result.blocks) == len(blocks)
        assert result.stats["tokensOut"] == sum(map(tokens, result.blocks)) <= budget
        if sum(map(tokens, blocks)) <= budget:
            assert result.blocks == blocks
        else:
            assert tokens(result.text) <= budget or not result.text.strip()


def test_spans_account_for_every_line_in_order():
    for blocks, _budget, result in cases(200, PLAIN + DRESSED):
        lines = "\n".join(blocks).split("\n")
        rebuilt, reached, omitted = [], 0, 0
        for span in result.spans:
            assert (span.start, span.at) == (reached, len(rebuilt))
            rebuilt += span.output or lines[span.start : span.stop]
            reached = span.stop
            omitted += (span.stop - span.start) * (span.fate == Fate.OMITTED)
            if span.fate == Fate.REWRITTEN and not span.claim:
                assert shown(span.output[-1]) == shown(lines[span.start])
        assert rebuilt == result.text.split("\n")
        assert (reached, omitted) == (len(lines), result.stats["omittedLines"])


def put_back(slimmed, original):
    """Replace each marker by the lines that it names, knowing nothing but the two texts."""
    lines = original.split("\n")
    numbered = {int(m[1]): line for line in lines if (m := re.match(r" *(\d+)[:→\t]", line))}
    restored = []
    for line in slimmed.split("\n"):
        if marker := MARKER.match(line):
            if marker[4] != "omitted":
                restored.pop()
            named = range(int(marker[2]), int(marker[3] or marker[2]) + 1)
            restored += [numbered[n] if marker[1] else lines[n - 1] for n in named]
        else:
            restored.append(line)
    return "\n".join(restored)


def test_putting_the_named_ranges_back_gives_the_original():
    for blocks, _budget, result in cases(200, PLAIN, smallest=70):
        assert list(map(put_back, result.blocks, blocks)) == blocks


def test_what_lines_lose_is_said_once():
    for _blocks, _budget, result in cases(120, PLAIN + DRESSED):
        rewritten = any(span.fate == Fate.REWRITTEN and not span.claim for span in result.spans)
        assert len(re.findall(r"\w dropped[;⟫]", result.text)) == rewritten


def test_every_line_has_heat_and_an_explanation_that_adds_up():
    for _blocks, _budget, result in cases(25, PLAIN + DRESSED):
        assert len(result.heat()) == len(result.lines)
        assert max(result.heat()) <= MAX_HEAT
        for span in result.spans:
            if span.stop > span.start:
                report = result.explain(span.start)
                assert report.fate == span.fate
                assert (report.reason in (Reason.NO_ROOM, Reason.NOISE)) == (
                    span.fate == Fate.OMITTED
                )
                assert report.score == sum(points for _name, points in report.parts)


@pytest.mark.parametrize("budget", [30, 300, 1200, 3000])
@pytest.mark.parametrize("prefix", ["", "data: ", "ERROR could not decode this body: "])
def test_an_opaque_line_is_whole_or_absent(budget, prefix):
    blob = b64encode(random.Random(0).randbytes(3000)).decode()
    rows = [f"step {n} of the upload" for n in range(900)]
    text = "\n".join([*rows[:890], prefix + blob, *rows[890:]])
    output = slimtui.slim(text, options={"maxResultTokens": budget}).text
    assert tokens(output) <= budget
    assert blob in output or not any(blob[at : at + 12] in output for at in range(len(blob) - 12))


def test_a_quoted_marker_is_ordinary_text():
    rows = [f"served /cart/{n}" for n in range(900)]
    quoted, other = "⟪… lines 3-9 omitted⟫", "⟪… lanes 3-9 emitted⟫"
    first, second = (slimtui.slim("\n".join([*rows, line, *rows])).text for line in (quoted, other))
    assert first.replace(quoted, other) == second


@pytest.mark.parametrize("blocks", [[], [""], ["\n"], ["", ""], ["\n" * 9000], ["x" * 99] * 400])
@pytest.mark.parametrize("budget", [1, 3, 12, 200])
def test_degenerate_input(blocks, budget):
    result = slimtui.slim(blocks, options={"maxResultTokens": budget})
    assert result.stats["tokensOut"] <= budget
    assert len(result.blocks) == len(blocks)
    assert result.explain(0).rule


def test_it_recognises_its_own_output_and_no_quotation_of_it():
    for blocks, budget, result in cases(150, PLAIN + DRESSED[:3]):
        assert not ENGINE.recognise(blocks)
        assert ENGINE.recognise(result.blocks) == result.changed or budget < 8
        lines = result.text.split("\n")
        assert not ENGINE.recognise(["\n".join(f"{n}: {x}" for n, x in enumerate(lines, 1))])
    output = slimtui.slim("a line\n" * 3000).text
    assert not ENGINE.recognise([f"It printed this:\n```\n{output}\n```"])


def test_it_recognises_what_the_first_release_wrote():
    assert ENGINE.recognise(["⟪… line 1 omitted; line 1 has about 9100 tokens and begins: a …⟫"])
    assert ENGINE.recognise(["up\n⟪… lines 2-9 omitted; 3 failures left out in all⟫\ndown"])


def test_phrases_are_found_alike_in_short_and_long_texts():
    pick = random.Random(0)
    words = ["Error:", "failed to", "not found", "错误", "exit code", *["served the cart"] * 200]
    lines = [" ".join(pick.choices(words, k=3)) for _ in range(3000)]
    phrases = "\nError:|failed to\n|not found|错误|code served"
    expected = [n for n, line in enumerate(lines) if re.search(phrases, f"\n{line}\n")]
    assert list(LineFinder(lines).holding(phrases)) == expected
    assert list(LineFinder(lines[:200]).holding(phrases)) == [n for n in expected if n < 200]
