"""Texts and options for the plugin engines' tests and benchmarks."""

import json
import lzma
import random

# Pieces that sit on the edge of some rule.
_WORDS = """
    error Error: TypeError: _error err errs fail FAILED stack trace stacktrace not permitted
    timed out deadline exceeded expected but WARN WARNING warn WARNING_ INFO [DEBUG] panic:x panic:
    2026-03-04T10:11:12Z [2026-03-04 10:11:12.5+01:00 10:11:12 a.py:12:3 a.py:7: x:1:2y
    12 -3.5ms +7% (44) 9. 1.2.3 5bytes 8KiB, took=12ms Took:90000 a.b-c=1 =5 x==1 "n":3 %5 .5 n=1:
    n=2=3 a1:22=3 0123456789ab 0123456789abcdef0 x0123456789abc deadbeefcafe_ 00000 \0 \x001
    123e4567-e89b-12d3-a456-426614174000 -123E4567-e89b-12d3-a456-426614174000-
    g123e4567-e89b-12d3-a456-426614174000 é0123456789ab class def function fn async const at f(
    File "a.py", line # ## #### > // /* -- --- +++ === + - ; { } [ ] | || "key": "Status" "x error"
    : ✓ ✔ ✗ a✗b ⠋ ... . ▸▸ ━─ PASS passed test ok 1.2s Tests: RUN PASS: 错误
    请求完成， ＡＢＣ ⺀ ䷀ ︰ ﹐ 😀 𠀀
    ΣΟΦΟΣ ΑΣ.β İ K ſ ½ ٣٤ é ⟪⋯⟫ alpha beta gamma Delta cache queue"""
PIECES = [
    *_WORDS.split(),
    *("\ud83d", "@@ -1,2 +3 @@", "diff --git ", "Caused by:", "3 passed", "⟪×4 identical lines⟫"),
    *("\x1b[31m", "\x1b[0m", "\x1b]0;", "\x07", "\x1b\\", "9" * 320, "n=" + "9" * 320),
]
SEPARATORS = [" "] * 14 + ["", "", "  ", "\t", "\r", "\u3000", "\xa0", "\u2028", "\x1c", "\x85"]
OPENINGS = ["", "", "  ", "INFO ", "2026-03-04 10:11:12 ", "src/a.py:3:", "a|b|", "if ", '"k": ']


def vectors(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def random_block(rng, as_read=False):
    pieces = rng.sample(PIECES, rng.choice([3, 10, 40]))
    opening = rng.choice(OPENINGS)
    lines = [rng.choice(["{", "[", "text", "a.py:1: x"])] * rng.randrange(2)
    for _ in range(rng.choice([1, 4, 20, 60])):
        words = rng.choices(pieces, k=rng.choice([1, 2, 3, 5, 5, 30]))
        line = "".join(word + rng.choice(SEPARATORS) for word in words)[: rng.choice([-1, None])]
        line = opening + line if rng.random() < 0.8 else line
        shape = rng.random()
        if shape < 0.1:
            lines += rng.choices(["", "", " ", "\r", "\ufeff"], k=rng.randrange(1, 6))
        elif shape < 0.16:
            lines += [line] * rng.randrange(2, 7)
        elif shape < 0.24:
            sizes = [*range(10, 19), 900]
            lines += [f"{line} {rng.choice(sizes)} v={rng.choice(sizes)}" for _ in range(9)]
        else:
            lines.append(line)
    if not as_read or rng.random() < 0.15:
        return "\n".join(lines)
    body = "\n".join(f"{n}: {x}" if rng.random() < 0.95 else x for n, x in enumerate(lines, 7))
    return f"<path>a.py</path>\n<type>file</type>\n<content>\n{body}\n\n(End of file)\n</content>"


def random_case(seed, engine):
    """The arguments of one call of `slimtui.slim`."""
    rng = random.Random(seed)
    tool = "read" if engine == "token-slimmer" and rng.random() < 0.3 else "bash"
    blocks = [random_block(rng, tool == "read") for _ in range(rng.choice([1, 1, 1, 1, 2, 3]))]
    budgets = [0, 30, 70, 100, 150, 250, 400, 700, 1500, 9000]
    if engine == "token-slimmer":
        options = {
            "maxResultTokens": rng.choice(budgets),
            "readMaxResultTokens": rng.choice(budgets),
        }
        others = {
            "headBudgetRatio": [0.1, 0.9],
            "payloadLineGuardChars": [0, 3, 40, 150],
            "stripCarriageReturns": [True],
            "stripTrailingWhitespace": [True],
            "foldRepeatedLines": [True],
            "repeatedLineMinRun": [2, 3],
            "repeatedLineMinChars": [0, 30],
            "foldTemplatedLines": [True],
            "templatedLineMinRun": [2, 5],
            "maxConsecutiveBlankLines": [0, 1],
            "genericMaxLineChars": [9, 60],
            "readMaxLineChars": [9, 60],
            "truncatedLineHeadChars": [1, 21],
        }
    else:
        options = {"minSavingsChars": rng.choice([0, 0, 50, 500])}
        others = {"headLines": [0, 2], "tailLines": [0, 1, 3], "marker": ["", "a\n{total} {total}"]}
    options |= {key: rng.choice(values) for key, values in others.items() if rng.random() < 0.25}
    return {
        "text": blocks,
        "engine": engine,
        "tool": tool,
        "command": "npm test",
        "options": options,
        "intent": rng.random() < 0.1,
        "note": rng.choice(
            [None, "full original: /a — read it with offset=N to resume; 9 lines saved"]
        ),
    }


def service_log(lines, errors=3):
    rng = random.Random(lines)
    paths = ["cart", "orders", "users", "search", "stock", "invoices"]
    rows = [
        f"2026-03-04 10:{row // 60 % 60:02}:{row % 60:02} INFO GET /{rng.choice(paths)}/{row}"
        f" status=200 took={rng.randrange(20, 60)}ms id={rng.getrandbits(64):016x}"
        for row in range(lines)
    ]
    for row in rng.sample(range(lines), errors):
        rows[row] = "2026-03-04 10:00:00 ERROR pool exhausted"
    return "\n".join(rows)


def hard_inputs(size):
    """Texts of about `size` characters on which the obvious patterns are quadratic or worse."""

    def fill(piece):
        return piece * (size // len(piece))

    table = "a | b | c\n" * 2000
    return {
        "leading spaces": f"{table}{fill(' ')}x",
        "progress bar": f"5{fill('#')}5",
        "expected": fill("expected "),
        "unclosed string": '{"a": 1,\n' * 2000 + '"' + fill("error "),
        "quotes": '{"a": 1,\n' * 2000 + fill('"error'),
        "inner spaces": "INFO up\n" * 2000 + f"INFO{fill(' ')}x",
        "unclosed title": fill("\x1b]"),
        "test and spaces": f"test{fill(' ')}x",
        "dots": f"test {fill('... ')}x",
        "colons": "a:1:x\n" * 2000 + fill("a:1"),
        "digits": fill("1"),
        "numbers": fill("1 "),
        "labels": fill("a=1 "),
        "hex": fill("0123456789ab-"),
        "deep JSON": fill("[ ").replace(" ", "") + fill("] ").replace(" ", ""),
        "empty lines": fill("\n"),
        "short lines": fill("a 1\n"),
        "error lines": fill("error\n"),
        "lone surrogates": fill("\ud83d a \udc00\n"),
        "markers": fill("⟪[... 1 lines, 1 tokens omitted — lines 1-1. ⋮⟪[... 9 chars omitted — "),
    }
