import json

import pytest

from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.engines.text.ranges import Ranges
from slimtui.ledger.findings import Kind
from slimtui.ledger.findings.dropped import FailuresAndHunks
from slimtui.ledger.findings.fetches import find_fetches
from slimtui.ledger.predictor import Predictor
from tests.ledger.predictors import (
    chatter,
    compact,
    edit,
    fork_of,
    predictor_of,
    read,
    settings,
    write,
)
from tests.stores.dsh_log import DshLog, envelope

# The plugin favours odd lines, so those that must be hidden are made too long for this budget.
PADDING = " " * 600
TIGHT = settings(maxResultTokens=200, readMaxResultTokens=200, recovery__enabled=False)
SOURCE = [f"total_{n} = price({n})" for n in range(900)]


def found(home, log, kind, chosen=TIGHT):
    return [f for f in predictor_of(home, log).forecast(chosen).findings if f.kind is kind]


def read_then_edit(old_text, path="shop.py", failed=False):
    log = DshLog()
    log.step(envelope("/srv/shop/shop.py", SOURCE), "read", file_path="shop.py")
    log.step("Edited.", "edit", failed=failed, file_path=path, old_string=old_text, new_string="")
    return log


def test_an_edit_of_hidden_lines_is_blind(tmp_path):
    [finding] = found(tmp_path, read_then_edit("\n".join(SOURCE[450:452])), Kind.BLIND_EDIT)
    assert finding.hidden == "451: total_450 = price(450)"
    assert (finding.lines, finding.later.call.tool) == ((453, 454), "edit")


@pytest.mark.parametrize(
    "log",
    [
        read_then_edit(SOURCE[0]),
        read_then_edit(SOURCE[450], path="other.py"),
        read_then_edit(SOURCE[450], failed=True),
        read_then_edit("not in the file"),
    ],
)
def test_other_edits_are_not_blind(tmp_path, log):
    assert found(tmp_path, log, Kind.BLIND_EDIT) == []


def test_only_the_latest_read_counts(tmp_path):
    log = DshLog()
    log.step(envelope("/srv/shop/shop.py", SOURCE), "read", file_path="shop.py")
    log.step(envelope("/srv/shop/shop.py", SOURCE[450:451]), "read", file_path="shop.py")
    log.step("Edited.", "edit", file_path="shop.py", old_string=SOURCE[450], new_string="")
    totals = predictor_of(tmp_path, log).forecast(TIGHT).totals
    assert (totals.edits, totals.blindEdits) == (1, 0)


def shown_elsewhere(log, where, line):
    if where == "prompt":
        log.prompt(f"Change this:\n    {line}")
    elif where == "search":
        log.step(f"shop.py:451:{line}", command="grep -rn _450")
    elif where == "diff":
        log.step(f"@@ -0,0 +1 @@\n+{line}", command="git diff")
    elif where == "own write":
        write(log, "copy.py", [line])
    elif where == "short read":
        read(log, "shop.py", [line])


@pytest.mark.parametrize("part", [slice(None), slice(6, 15)])
@pytest.mark.parametrize("where", ["prompt", "search", "diff", "own write", "short read"])
@pytest.mark.parametrize("is_compacted", [False, True])
def test_an_edit_is_not_blind_while_its_text_stands_elsewhere(tmp_path, where, is_compacted, part):
    log = DshLog()
    first = log.prompt("Go.")
    shown_elsewhere(log, where, SOURCE[450])
    if is_compacted:
        compact(log, first, log.prompt("Go on."))
    read(log, "shop.py", SOURCE)
    edit(log, "shop.py", SOURCE[450][part])
    assert len(found(tmp_path, log, Kind.BLIND_EDIT)) == is_compacted


def test_a_line_that_is_hidden_everywhere_it_stands_is_still_blind(tmp_path):
    log = DshLog()
    log.step("\n".join(SOURCE), command="cat shop.py")
    read(log, "shop.py", SOURCE)
    edit(log, "shop.py", SOURCE[450])
    predictor = predictor_of(tmp_path, log)
    roomy = TIGHT.with_values({"maxResultTokens": 0})
    assert [totals.blindEdits for totals in predictor.totals([TIGHT, roomy])] == [1, 0]


def test_an_edit_after_its_read_was_compacted_is_not_the_doing_of_slimming(tmp_path):
    log = DshLog()
    compact(log, log.prompt("Go."), read(log, "shop.py", SOURCE))
    edit(log, "shop.py", SOURCE[450])
    totals = predictor_of(tmp_path, log).forecast(TIGHT).totals
    assert (totals.edits, totals.blindEdits) == (1, 0)


def test_an_edit_is_found_in_a_read_that_a_script_printed_as_json(tmp_path):
    log = DshLog()
    log.step(json.dumps({"output": "\n".join(SOURCE)}), "read", file_path="shop.py")
    edit(log, "shop.py", "\n".join(SOURCE[450:452]))
    many = [settings("focus", readMaxResultTokens=budget) for budget in (200, 0)]
    totals = predictor_of(tmp_path, log).totals(many)
    assert [(each.edits, each.blindEdits) for each in totals] == [(1, 1), (1, 0)]


def test_a_forks_blind_edit_is_a_finding_of_the_read_that_it_inherited(tmp_path):
    log = DshLog()
    read(log, "shop.py", SOURCE)
    fork = fork_of(log)
    edit(fork, "shop.py", SOURCE[450])
    predictor = predictor_of(tmp_path, log, fork)
    result, later = predictor.store.results
    [finding] = predictor.findings(result, TIGHT)
    assert (finding.result, finding.later) == (result, later)
    assert predictor.forecast(TIGHT).findings == [finding]


def test_hidden_tokens_are_those_of_omitted_lines_that_stand_nowhere_else(tmp_path):
    log = DshLog()
    log.step("\n".join(SOURCE[:450]), command="head shop.py")
    read(log, "shop.py", SOURCE)
    log.reply()
    predictor = predictor_of(tmp_path, log)
    [head, whole] = predictor.forecast(TIGHT).predictions
    assert whole.hidden_tokens == pytest.approx(whole.saved, rel=0.05)
    [head, whole] = predictor.forecast(TIGHT.with_values({"maxResultTokens": 0})).predictions
    assert head.hidden_tokens == 0
    assert whole.hidden_tokens == pytest.approx(whole.saved / 2, rel=0.1)


def test_a_shortened_line_hides_what_was_cut_from_it(tmp_path):
    log = DshLog()
    log.step("\n".join(chatter(40, at_20="data " + "lorem ipsum " * 300)), command="import")
    totals = predictor_of(tmp_path, log).forecast(settings(genericMaxLineChars=300)).totals
    assert totals.omittedLines == 0
    assert totals.hiddenTokens == pytest.approx(totals.tokensSaved, rel=0.05) != 0


@pytest.mark.parametrize(
    ("hidden", "command", "needed"),
    [
        ("opened order ord_8842177", "show ord_8842177", "ord_8842177"),
        ("see retry_policy.toml", "cat conf/retry_policy.toml", "retry_policy.toml"),
        ("loaded config/db.yml", "cat /srv/shop/config/db.yml", "config/db.yml"),
        ("loaded config\\db.yml", "cat ./config/db.yml", "config/db.yml"),
        ("calls settleInvoice next", "grep -r settleInvoice .", "settleInvoice"),
    ],
)
def test_a_hidden_value_in_a_later_call_was_used_later(tmp_path, hidden, command, needed):
    log = DshLog()
    log.step("\n".join(chatter(at_300=hidden + PADDING)), command="import")
    log.step("ok", command=command)
    [finding] = found(tmp_path, log, Kind.USED_LATER)
    assert (finding.needed, finding.lines) == (needed, (300,))


@pytest.mark.parametrize("source", ["prompt", "kept line", "other result", "plain word"])
def test_a_value_that_the_agent_could_know_anyway_is_no_finding(tmp_path, source):
    value = "inventory" if source == "plain word" else "ord_8842177"
    log = DshLog()
    log.prompt(f"Look at {value}." if source == "prompt" else "Look.")
    first = value if source == "kept line" else "begin"
    log.step("\n".join(chatter(at_0=first, at_300=f"opened {value}{PADDING}")), command="import")
    log.step(value if source == "other result" else "ok", command="list")
    log.step("ok", command=f"show {value}")
    assert found(tmp_path, log, Kind.USED_LATER) == []


@pytest.mark.parametrize(("listed", "count"), [("db.yml", 0), ("other/db.yml", 1)])
def test_a_listing_of_a_folder_shows_its_paths(tmp_path, listed, count):
    log = DshLog()
    log.step("\n".join(chatter(at_300="loaded config/db.yml" + PADDING)), command="import")
    log.step(listed, command="ls")
    log.step("ok", command="cat config/db.yml")
    assert len(found(tmp_path, log, Kind.USED_LATER)) == count


def test_a_value_that_two_results_both_hide_is_one_finding(tmp_path):
    log = DshLog()
    for command in ("import", "import again"):
        log.step("\n".join(chatter(at_300=f"opened ord_8842177{PADDING}")), command=command)
    log.step("ok", command="show ord_8842177")
    [finding] = found(tmp_path, log, Kind.USED_LATER)
    assert finding.result.call.subject == "import again"


@pytest.mark.parametrize(
    "line", ["TypeError: x is not a function", "Segmentation fault (core dumped)", "错误：无法连接"]
)
def test_a_failure_that_the_plugin_misses_is_dropped(tmp_path, line):
    log = DshLog()
    log.step("\n".join(chatter(at_300=line + PADDING)), command="import")
    [finding] = found(tmp_path, log, Kind.DROPPED_FAILURE)
    assert finding.hidden.strip() == line
    assert found(tmp_path, log, Kind.DROPPED_FAILURE, settings("focus")) == []


def test_one_failed_test_is_one_finding(tmp_path):
    report = ["_____ test_total _____", "", "    def test_total():", ">       check()", ""]
    report += ["E       KeyError: 'mesa'", "", "shop.py:12: KeyError"]
    log = DshLog()
    report = [line and line + PADDING for line in report]
    log.step("\n".join([*chatter(300), *report, *chatter(300)]), command="pytest")
    [finding] = found(tmp_path, log, Kind.DROPPED_FAILURE)
    assert finding.hidden.strip() == "E       KeyError: 'mesa'"


def test_hidden_changes_of_a_diff_are_dropped_but_context_is_not(tmp_path):
    context = [f" {line}" for line in chatter(300)]
    diff = ["@@ -1,601 +1,601 @@", *context, "-old" + PADDING, "+new" + PADDING, *context]
    log = DshLog()
    log.step("\n".join(diff), command="git diff")
    [finding] = found(tmp_path, log, Kind.DROPPED_HUNK, TIGHT.with_intent_and_type(False, "text"))
    assert finding.lines == (301, 302)


def test_an_error_message_that_a_diff_adds_is_a_hunk_and_no_failure(tmp_path):
    context = [f" {line}" for line in chatter(300)]
    added = f"+Segmentation fault (core dumped){PADDING}"
    log = DshLog()
    log.step("\n".join(["@@ -1,600 +1,601 @@", *context, added, *context]), command="git diff")
    totals = predictor_of(tmp_path, log).forecast(TIGHT.with_intent_and_type(False, "text")).totals
    assert (totals.droppedHunks, totals.droppedFailures) == (1, 0)


@pytest.mark.parametrize(("hidden", "count"), [((0, 1), 1), ((1, 2), 1), ((2, 4), 0), ((4, 5), 1)])
def test_the_output_that_a_failure_quotes_is_no_dropped_failure(hidden, count):
    report = ["--- FAIL: TestCart (0.01s)", "    cart_test.go:9: got this:"]
    report += [
        "        Opening the cart",
        "    env.go:7: closed",
        "    cart_test.go:20: want 2",
    ]
    assert len(list(FailuresAndHunks("\n".join(report)).dropped(Ranges([hidden])))) == count


def test_a_reads_marker_is_wrong_only_where_it_points_into_a_snapshot(tmp_path):
    log = read_then_edit(SOURCE[0])
    assert found(tmp_path, log, Kind.WRONG_MARKER) == []
    assert len(found(tmp_path, log, Kind.WRONG_MARKER, settings())) == 1
    assert found(tmp_path, log, Kind.WRONG_MARKER, settings("focus")) == []


def test_a_second_fetch_is_recorded_whatever_the_settings():
    predictor = Predictor(open_store(DEMO))
    tight, off = (
        [f for f in predictor.forecast(chosen).findings if f.kind is Kind.FETCHED_AGAIN]
        for chosen in (TIGHT, settings(enabled=False))
    )
    assert tight == off != []
    assert all(f.result.slimmed_by and f.later.request > f.result.request for f in tight)
    assert any(f.cost > f.later.logged_tokens for f in tight)


@pytest.mark.parametrize(("served", "count"), [((900, 50), 0), ((900, 900), 0), ((50, 900), 1)])
def test_after_once_only_a_repeat_that_gets_more_is_a_fetch(tmp_path, served, count):
    log = DshLog()
    for _twice in served:
        read(log, "shop.py", SOURCE)
    [session] = predictor_of(tmp_path, log).store.sessions
    for result, tokens in zip(session.results, served, strict=True):
        result.slimmed_by, result.logged_tokens = "once", tokens
    assert len(list(find_fetches(session))) == count


def test_a_document_has_no_failure_to_drop():
    text, omitted = "订单\n支付失败：回到待付款\n", Ranges([(0, 3)])
    assert len(list(FailuresAndHunks(text, "/shop/pay.log").dropped(omitted))) == 1
    assert list(FailuresAndHunks(text, "/shop/设计.md").dropped(omitted)) == []
