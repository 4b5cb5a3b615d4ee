"""A seeded sample of each kind of finding on a store, to be read and judged.

    python -m tests.benchmarks.sample_findings HOME [SEED]

It takes token-slimmer at its defaults and at tight budgets, which give enough of the rarer kinds.
One dropped failure also comes from each failing CI log that has any.
"""

import random
import sys
from pathlib import Path

from slimtui.agents.opening import open_store
from slimtui.engines.text.plain import without_redraws
from slimtui.ledger.findings import Kind
from slimtui.ledger.predictor import Predictor
from slimtui.report.findings import call_name
from slimtui.report.words import plain
from slimtui.stores.plain_text import open_text
from tests.conftest import SHARED
from tests.engines.texts import vectors
from tests.ledger.predictors import settings

SAMPLED = (settings(), settings(maxResultTokens=500, readMaxResultTokens=1000), settings("once"))
SAMPLE = 40


def show(title, findings, chance):
    distinct = list({(f.result, f.hidden, f.needed): f for f in findings}.values())
    print(f"\n{title}: {len(distinct)} distinct")
    for finding in chance.sample(distinct, min(SAMPLE, len(distinct))):
        later = call_name(finding.later)[-70:] if finding.later else ""
        needed = "" if finding.kind is Kind.BLIND_EDIT else finding.needed[:40]
        fields = (
            call_name(finding.result)[-40:],
            without_redraws(finding.hidden)[:110],
            needed,
            later,
        )
        print(*(" ".join(plain(field).split()) for field in fields), sep=" | ")


def main(home, seed="1"):
    chance, predictor = random.Random(int(seed)), Predictor(open_store(Path(home)))
    findings = [finding for each in SAMPLED for finding in predictor.forecast(each).findings]
    for kind in Kind:
        show(kind, [finding for finding in findings if finding.kind is kind], chance)
    cases = list(vectors(SHARED / "data/ci-logs/logchunks.jsonl.xz"))
    logs = (open_text(case["text"], case["id"], "generic") for case in cases)
    audits = (Predictor(log).forecast(settings()) for log in logs)
    each = ([f for f in forecast.findings if f.kind is Kind.DROPPED_FAILURE] for forecast in audits)
    show("dropped-failure in CI logs", [chance.choice(found) for found in each if found], chance)


if __name__ == "__main__":
    main(*sys.argv[1:])
