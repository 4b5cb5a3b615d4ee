import pytest

from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.findings import Kind
from tests.ledger.audits import auditor_of, chatter, settings
from tests.stores.dsh_log import DshLog, envelope

# The plugin favours odd lines, so those that must be hidden are made too long for this budget.
PADDING = " " * 600
TIGHT = settings(maxResultTokens=200, readMaxResultTokens=200, recovery__enabled=False)
SOURCE = [f"total_{n} = price({n})" for n in range(900)]


def found(home, log, kind, chosen=TIGHT):
    return [f for f in auditor_of(home, log).audit(chosen).findings if f.kind is kind]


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
    totals = auditor_of(tmp_path, log).audit(TIGHT).totals
    assert (totals.edits, totals.blindEdits) == (1, 0)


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


def test_a_reads_marker_is_wrong_only_where_it_points_into_a_snapshot(tmp_path):
    log = read_then_edit(SOURCE[0])
    assert found(tmp_path, log, Kind.WRONG_MARKER) == []
    assert len(found(tmp_path, log, Kind.WRONG_MARKER, settings())) == 1
    assert found(tmp_path, log, Kind.WRONG_MARKER, settings("focus")) == []


def test_a_second_fetch_is_recorded_whatever_the_settings():
    auditor = Auditor(open_store(DEMO))
    tight, off = (
        [f for f in auditor.audit(chosen).findings if f.kind is Kind.FETCHED_AGAIN]
        for chosen in (TIGHT, settings(enabled=False))
    )
    assert tight == off != []
    assert all(f.result.slimmed_by and f.later.request > f.result.request for f in tight)
    assert any(f.cost > f.later.logged_tokens for f in tight)
