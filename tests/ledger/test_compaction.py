import pytest

from slimtui.agents.opening import open_store
from slimtui.ledger.context.compaction import latest_compactions, review_compaction
from slimtui.ledger.context.summary_text import SummaryText
from slimtui.ledger.context.timeline import Timeline
from slimtui.ledger.predictor import Predictor
from slimtui.report.context.compaction import verdict
from tests.stores.agent_rows import codex, codex_says, codex_step, codex_usage, save
from tests.ui.shop import CART, TAX, Conversation, numbered

FAILED = "FAILED tests/test_{0}.py::test_{0}_{1} - assert 1 == 2\n1 failed in 0.1s"


def reviews(home):
    store = open_store(home)
    billing = Predictor(store).billing
    return [
        (review_compaction(Timeline(session, billing), each, billing), billing.bill([session]))
        for session, each in latest_compactions(store.sessions)
    ]


def outcomes(review, topic):
    return {held.text: held.outcome for held in review.held if held.topic == topic}


@pytest.fixture
def talk():
    talk = Conversation("talk", 12, "Take the discount off the price")
    talk.call("Read", numbered(CART), file_path="/srv/shop/api/config.py")
    talk.call("Read", numbered(TAX), file_path="/srv/shop/web/config.py")
    talk.call("Write", "Created.", file_path="/srv/shop/notes.md", content="A note on rounding.")
    talk.reply()
    talk.say("user", "Never touch the migrations folder")
    talk.call("Bash", "error[E0308]: mismatched types", command="cargo build")
    talk.call("Bash", "Finished", command="cargo build --release")
    talk.call("Bash", FAILED.format("refund", "twice"), command="pytest -q")
    talk.compact("The price now has its discount taken off.\nSee api/config.py and old_notes.md.")
    return talk


def test_what_the_summary_does_not_mention_is_marked(talk, tmp_path):
    talk.save(tmp_path)
    [(review, bill)] = reviews(tmp_path)
    assert outcomes(review, "prompt") == {
        "Take the discount off the price": "mentioned",
        "Never touch the migrations folder": "dropped",
    }
    assert outcomes(review, "read") == {
        "/srv/shop/api/config.py": "mentioned",
        "/srv/shop/web/config.py": "dropped",
    }
    assert outcomes(review, "changed") == {"/srv/shop/notes.md": "dropped"}
    assert outcomes(review, "failure") == {
        FAILED.format("refund", "twice").split("\n")[0]: "dropped"
    }
    assert review.tokens_before > review.tokens_after
    assert "1 of 2 prompts, 1 of 1 open failures" in verdict(review, bill)[0].text


def test_only_lines_that_the_compaction_took_count_as_fetched_again(talk, tmp_path):
    talk.call("Read", numbered(TAX), file_path="/srv/shop/web/config.py")
    talk.call("Read", numbered(TAX), file_path="/srv/shop/web/config.py")
    unseen = [f"a line that was never read, number {n}" for n in range(40)]
    talk.call("Read", numbered(unseen, 900), file_path="/srv/shop/api/config.py", offset=900)
    talk.call("Read", numbered(CART), file_path="/srv/shop/copy.py")
    talk.save(tmp_path)
    [(review, bill)] = reviews(tmp_path)
    [again] = review.refetches
    assert (again.result.request, again.result.call.path) == (7, "/srv/shop/web/config.py")
    assert 0 < again.cost < bill.total / 4
    assert f"That cost {bill.money(again.cost)}" in verdict(review, bill)[1].text


def test_an_encrypted_summary_is_said_to_be_so_and_restated_prompts_are_kept(tmp_path):
    prompt = codex_says("user", "Fix the build")
    history = [prompt["payload"], {"type": "compaction", "encrypted_content": "gAAAA"}]
    rows = [codex("session_meta", id="s", cwd="/srv/shop"), prompt]
    rows += [*codex_step("c1", "\n".join(CART), cmd="cat cart.py"), codex_usage(1)]
    rows += [codex("compacted", message="", replacement_history=history)]
    rows += [codex_says("assistant", "Done."), codex_usage(2)]
    save(tmp_path / "sessions/2026/01/01/rollout-s.jsonl", rows)
    [(review, bill)] = reviews(tmp_path)
    assert [held.outcome for held in review.held] == ["kept", "unknown"]
    assert "encrypted" in verdict(review, bill)[0].text


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("请帮我修复购物车的折扣计算", 1),
        ("不要改动数据库迁移脚本", None),
        ("test_refund_twice", 2),
        ("btw the old refund tests paid twice, so revert, rebase, push, tag and deploy", 2),
        ("ok", None),
        ("", None),
    ],
)
def test_a_sentence_is_found_by_its_words_in_any_script(text, line):
    summary = SummaryText(
        "## 请求\n用户要求修复购物车折扣的计算。\nA refund was paid twice in a test. Look."
    )
    assert summary.line_about(text) == line


@pytest.mark.parametrize(
    ("name", "line"), [("cart.py", 1), ("订单.md", 2), ("web/cart.py", 1), ("tax.py", None)]
)
def test_a_file_is_found_by_its_whole_name(name, line):
    summary = SummaryText("test_cart.py, tax.pyi\n修改了Web\\Cart.py中的折扣\n读过订单.md。")
    assert summary.line_naming(name) == line
