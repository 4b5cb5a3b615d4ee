"""`slimtui findings` and `slimtui tune`, as a person and a script read them."""

import json
import random

import pytest

from slimtui.commands.main import main
from slimtui.ledger.findings import COUNTER_OF
from tests.ledger.random_sessions import RandomSession

TIGHT = ("--set", "maxResultTokens=300", "--set", "readMaxResultTokens=400")


@pytest.fixture
def run(tmp_path, capsys):
    RandomSession(random.Random(1)).grow(40).save(tmp_path)

    def output(*arguments):
        assert main([*arguments, "--home", str(tmp_path)]) == 0
        text = capsys.readouterr().out
        return json.loads(text) if "--json" in arguments else text

    return output


def test_findings_open_with_one_screen_that_has_every_kind(run):
    found, short = run("findings", "--json", *TIGHT), run("findings", *TIGHT)
    assert (
        len(short.splitlines())
        <= 24
        < len(found)
        < len(run("findings", "--full", *TIGHT).split("\n"))
    )
    assert "of the bill" in short.splitlines()[2]
    assert f"{len(found) - 8} more; --full" in short
    assert all(short.count(row["kind"].replace("-", " ")) >= 2 for row in found)


def test_the_totals_count_each_kind_that_findings_lists(run):
    kinds = [row["kind"] for row in run("findings", "--json", *TIGHT)]
    totals = run("ledger", "--json", *TIGHT)["totals"]
    assert {name: totals[name] for name in COUNTER_OF.values()} == {
        name: kinds.count(kind) for kind, name in COUNTER_OF.items()
    }


def test_tune_opens_with_its_answer_and_keeps_the_curves_for_full(run):
    short = run("tune", "--engine", "once")
    assert len(short.splitlines()) <= 24
    assert "once" in short.splitlines()[2]
    assert "\nreadMaxResultTokens\n" not in short
    assert "\nreadMaxResultTokens\n" in run("tune", "--engine", "once", "--full")


def test_tune_and_the_ledger_agree_about_every_engine(run):
    engines = run("tune", "--json", "--budgets", "300/400", "--engines", *TIGHT)["engines"]
    for name in ("focus", "once", "noise-filter"):
        totals = run("ledger", "--json", "--engine", name)["totals"]
        assert {key: engines[name][key] for key in totals} == totals
