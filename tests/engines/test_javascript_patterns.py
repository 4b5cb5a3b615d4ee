import json
import random
import shutil
import subprocess

import pytest

import slimtui
from slimtui import SlimtuiError
from slimtui.engines.noise_filter import javascript
from slimtui.engines.noise_filter.javascript import matching_lines

NODE_SCRIPT = """
const [patterns, lines] = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(patterns.map(pattern => {
  try {
    const regex = new RegExp(pattern, "i");
    return lines.flatMap((line, index) => regex.test(line) ? [index] : []);
  } catch { return null; }
})));
"""
SYNTAX = r"""
a b K s é É ß ſ σ 😀 1 - , . ^ $ | ( ( ) ) (?: (?= (?! (?<= (?<! (?<n> \k<n> \k [ [^ ] ]
a-z Z-a à-þ * + ? {2} {1,} {,2} {2,1} { } \d \D \w \W \s \S \b \B \1 \2 \8 \0 \101 \x41
\x4 \u00e9 \u{e9} \cI \c1 \c \t \A \Z \p{L} \- \] \. \ [[:alpha:]] (?P<n>"""


@pytest.mark.parametrize(
    ("pattern", "line", "matches"),
    [
        (r"\d", "٣", False),
        (r"\w", "é", False),
        (r"\s", "\ufeff", True),
        (r"\s", "\x1c", False),
        ("a.b", "a\rb", False),
        ("^.$", "😀", False),
        ("^..$", "😀", True),
        ("É", "é", True),
        ("k", "\u212a", False),
        ("[^]", "x", True),
        ("[]", "x", False),
        ("a{,2}", "a{,2}", True),
        (r"\Ax", "ax", True),
        (r"(?<word>a)\k<word>", "aA", True),
        (r"(?:(a)|b)\1c", "bc", True),
        ("(?<=a+)b", "aab", True),
    ],
)
def test_a_pattern_has_its_javascript_meaning(pattern, line, matches):
    assert list(matching_lines([pattern], line)) == [0] * matches


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        *[(bad, "not a valid") for bad in ("(", "a)", "[a", "a++", "(?i)a", "[z-a]", "\\", "*")],
        (r"(a|(b))+\2", "cannot give"),
        ("((a{999}){999}){999}", "repeats too often"),
        ("(" * 2000 + ")" * 2000, "deeply nested"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusable_pattern_is_refused_with_the_options(pattern, message):
    with pytest.raises(SlimtuiError, match=message):
        slimtui.slim("", "noise-filter", options={"keepPatterns": [pattern]})


def test_a_pattern_that_would_hang_is_stopped(monkeypatch):
    monkeypatch.setattr(javascript, "_SECONDS", 0.05)
    options = {"noisePatterns": ["^(a|aa)+$"]}
    with pytest.raises(SlimtuiError, match="takes too long"):
        slimtui.slim("a" * 200 + "!", "noise-filter", command="make", options=options)


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_random_patterns_mean_what_they_do_in_node(count=1500):
    rng = random.Random(1)
    patterns = ["".join(rng.choices(SYNTAX.split(), k=rng.randrange(1, 7))) for _ in range(count)]
    alphabet = "aabAkK\u212asſSéÉßσςΣ😀1٣_-, \t\r\xa0{}]\\\x01"
    lines = ["".join(rng.choices(alphabet, k=rng.randrange(5))) for _ in range(80)]
    node = subprocess.run(
        ["node", "-e", NODE_SCRIPT],
        input=json.dumps([patterns, lines]),
        capture_output=True,
        text=True,
        check=True,
    )
    refused = 0
    for pattern, expected in zip(patterns, json.loads(node.stdout), strict=True):
        try:
            assert list(matching_lines([pattern], "\n".join(lines))) == expected, pattern
        except SlimtuiError as error:
            assert expected is None or "cannot give" in str(error), pattern
            refused += expected is not None
    assert refused < count / 100
