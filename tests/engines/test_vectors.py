"""The plugins' recorded answers. A part of the made ones is kept in the repository."""

from itertools import islice
from pathlib import Path

import pytest

import slimtui
from slimtui.engines import recognise
from slimtui.engines.text.content_type import content_type
from slimtui.engines.token_slimmer.markers import note_in
from tests.engines.texts import vectors

OWN = Path(__file__).parents[1] / "data" / "vectors.jsonl.xz"
ARGUMENTS = ("engine", "tool", "command", "options", "intent", "note")


@pytest.fixture(scope="module", params=["own", "made", "real"])
def cases(request):
    if request.param == "own":
        return vectors(OWN)
    return vectors(request.getfixturevalue("shared") / "vectors" / f"{request.param}.jsonl.xz")


def as_utf16(blocks):
    return [block.encode("utf-16", "surrogatepass") for block in blocks]


def test_the_answer_is_the_plugins(cases):
    for case in cases:
        result = slimtui.slim(case["blocks"], **{name: case[name] for name in ARGUMENTS})
        expected = case["expect"] or {"blocks": case["blocks"], "stats": {}}
        assert as_utf16(result.blocks) == as_utf16(expected["blocks"]), case["id"]
        assert result.changed == bool(case["expect"]), case["id"]
        assert result.stats | expected["stats"] == result.stats, case["id"]


def test_types_and_scores_are_the_plugins(cases):
    for case in cases:
        hints = case.get("hints") or {}
        if "types" in hints:
            assert list(map(content_type, case["blocks"])) == hints["types"], case["id"]
        if scores := hints.get("scores"):
            off = {"enabled": False}
            result = slimtui.slim(case["blocks"], "token-slimmer", case["tool"], options=off)
            reports = map(result.explain, range(len(result.lines)))
            body = (report.score for report in reports if report.reason != "envelope")
            # Explaining every line of the longest texts would only slow the test down.
            assert list(islice(body, 300)) == scores[:300], case["id"]


def test_the_plugins_markers_are_recognised(cases):
    for case in cases:
        blocks = (case["expect"] or {}).get("blocks", [])
        if any("⟪" in block for block in case["blocks"]) or "marker" in case["options"]:
            continue
        assert recognise(case["blocks"]).engine is None, case["id"]
        if any("⟪" in block or "[dsh-token-slim]" in block for block in blocks):
            assert recognise(blocks).engine == case["engine"], case["id"]
        for block in blocks:
            note = case["note"] if case["note"] and case["note"] in block else None
            assert note_in(block) == note, case["id"]
