"""A seeded sample of each kind of finding on the reference data, to be read and judged.

Run as `python -m tests.benchmarks.sample_findings [SEED]`. The real logs have few large results, so
the budgets are tight. Dropped failures also come from the failing CI logs.
"""

import random
import sys

from slimtui.agents.opening import open_store
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.findings import Kind
from slimtui.report.findings import call_name
from slimtui.report.words import plain
from slimtui.stores.plain_text import open_text
from tests.conftest import SHARED
from tests.engines.texts import vectors
from tests.ledger.audits import settings

STORES = ("dsh/v4", "dsh/slimmed", "claude", "codex")
TIGHT = settings(maxResultTokens=300, readMaxResultTokens=600)
SAMPLE = 40


def show(title, findings, chance):
    distinct = list({(f.hidden, f.needed): f for f in findings}.values())
    print(f"\n{title}: {len(distinct)} distinct")
    for finding in chance.sample(distinct, min(SAMPLE, len(distinct))):
        later = call_name(finding.later) if finding.later else ""
        fields = (call_name(finding.result)[:40], finding.hidden[:130], finding.needed[:40], later)
        print(*(plain(field).strip()[-130:] for field in fields), sep=" | ")


def main(seed):
    chance = random.Random(seed)
    stores = (open_store(SHARED / "data" / name) for name in STORES)
    findings = [finding for store in stores for finding in Auditor(store).audit(TIGHT).findings]
    for kind in Kind:
        show(kind, [finding for finding in findings if finding.kind is kind], chance)
    cases = list(vectors(SHARED / "data/ci-logs/logchunks.jsonl.xz"))
    logs = (open_text(case["text"], case["id"], "generic") for case in cases)
    each = (Auditor(log).audit(settings()).findings for log in logs)
    show("dropped-failure in CI logs", [chance.choice(found) for found in each if found], chance)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
