"""How much of each log's marked failure survives: focus against the tail and both plugins.

    python -m tests.benchmarks.evidence

A marked line survives when what a terminal shows of it, less a leading CI timestamp and with its
spaces folded, is also what it shows of some line of the output.
"""

import json
import lzma
import re
import sys
from statistics import mean

from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.text.measure import UNITS_PER_TOKEN, tokens
from tests.conftest import SHARED

SETS = ("logchunks", "logdx", "cidiff")
BUDGETS = (500, 1000, 2000)
# The noise filter acts only on commands that it knows; the other engines ignore the command.
TEST_RUN = Origin("bash", "npm test")
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
STAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ")


def read_cases(path):
    if not path.exists():
        sys.exit(f"{path} is missing: the reference data belongs in ../shared")
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def labelled_logs(name):
    return read_cases(SHARED / "data" / "ci-logs" / f"{name}.jsonl.xz")


def shown(line):
    last = ESCAPE.sub("", line).rstrip().rpartition("\r")[2]
    return " ".join(STAMP.sub("", last).split())


def marked_lines(case):
    lines = case["text"].split("\n")
    return [text for index in case["evidence_lines"] if (text := shown(lines[index]))]


def recall(case, output):
    kept = set(map(shown, output.split("\n")))
    return mean([text in kept for text in marked_lines(case)] or [1])


def tail(text, budget):
    end = text[-int(budget * UNITS_PER_TOKEN) :]
    while tokens(end) > budget:
        end = end.partition("\n")[2]
    return end


def outputs(engine_name, text):
    """What an engine makes of `text` at each budget. The noise filter has no budget to set."""
    if engine_name == "tail":
        return [tail(text, budget) for budget in BUDGETS]
    engine = get_engine(engine_name)
    analysis, defaults = engine.analyse([text], TEST_RUN), engine.defaults()
    if "maxResultTokens" not in defaults.options:
        return [analysis.select(defaults).text] * len(BUDGETS)
    return [analysis.select(defaults.with_values({"maxResultTokens": b})).text for b in BUDGETS]


def main():
    print("set        engine         budget  kept  kept within budget  mean tokens  over budget")
    for name in SETS:
        cases = labelled_logs(name)
        for engine in ("focus", "tail", "token-slimmer", "noise-filter"):
            by_budget = zip(*(outputs(engine, case["text"]) for case in cases), strict=True)
            for budget, texts in zip(BUDGETS, by_budget, strict=True):
                kept = [recall(case, text) for case, text in zip(cases, texts, strict=True)]
                sizes = [tokens(text) for text in texts]
                within = mean(k * (size <= budget) for k, size in zip(kept, sizes, strict=True))
                over = sum(size > budget for size in sizes)
                print(
                    f"{name:10} {engine:14} {budget:6} {mean(kept):5.3f} {within:19.3f}"
                    f" {mean(sizes):12,.0f} {over:5} of {len(cases)}"
                )


if __name__ == "__main__":
    main()
