import shutil

import pytest

from slimtui.agents import get_agent
from slimtui.agents.homes import find_homes
from slimtui.agents.opening import open_store, refresh
from slimtui.agents.survey import holds_logs
from slimtui.engines.text.measure import tokens
from slimtui.errors import SlimtuiError
from slimtui.stores.model import Home
from slimtui.stores.plain_text import open_text
from tests.stores.agent_rows import claude_step, codex_step, save
from tests.stores.dsh_log import DshLog, envelope
from tests.stores.views import texts


def one_step(text, name="s1"):
    log = DshLog(name)
    log.step(text)
    return log


def test_all_homes_are_read_and_the_demo_stands_in_for_none(user_home, tmp_path, monkeypatch):
    (user_home / ".dsh").mkdir()
    demo = open_store()
    assert demo.is_demo and any(result.call.tool == "pwsh" for result in demo.results)
    save(user_home / ".codex/sessions/a.jsonl", codex_step("c", "codex"))
    for name in "ab":
        save(user_home / f".claude/projects/p/{name}1.jsonl", claude_step(name, "c", "claude"))
    dsh, claude, codex = (Home(name, user_home / f".{name}") for name in ("dsh", "claude", "codex"))
    store = open_store()
    assert (store.homes, find_homes()) == ([claude, codex], [dsh, claude, codex])
    assert {r.text.load()[0]: r.home for r in store.results} == {"claude": claude, "codex": codex}
    one_step("usual").save(user_home / ".dsh")
    assert dsh in refresh(store).homes
    monkeypatch.setenv("DSH_HOME", " ")
    assert texts(open_store(agent="dsh")) == ["usual"]
    one_step("named").save(tmp_path)
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    assert sorted(texts(open_store())) == ["claude", "claude", "codex", "named"]


def test_named_homes_are_read_together_and_each_log_once(tmp_path):
    log = one_step("dsh").save(tmp_path / "a")
    save(tmp_path / "b/projects/p/c.jsonl", claude_step("m", "c", "claude"))
    named = [tmp_path / "a", tmp_path / "b", tmp_path / "b", log]
    store = open_store(named)
    assert (sorted(texts(store)), store.problems) == (["claude", "dsh"], [])
    assert texts(open_store(named, agent="claude")) == ["claude"]
    assert find_homes(named, "claude") == [Home("claude", tmp_path / "b")]
    with pytest.raises(SlimtuiError, match="no session of Codex"):
        open_store(named, agent="codex")


def test_a_named_home_that_is_missing_or_no_home_is_an_error(tmp_path, monkeypatch):
    with pytest.raises(SlimtuiError, match="holds no"):
        open_store(tmp_path)
    (tmp_path / "notes.txt").write_text("not a log\n")
    with pytest.raises(SlimtuiError, match=r"notes\.txt.*does not begin"):
        open_store(tmp_path / "notes.txt")
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "gone"))
    for function in (open_store, find_homes):
        for home in ([], [tmp_path / "gone"]):
            with pytest.raises(SlimtuiError, match="gone"):
                function(home)


def test_a_home_without_sessions_is_followed_until_it_has_some(tmp_path):
    (tmp_path / "profiles/web").mkdir(parents=True)
    store = open_store(tmp_path)
    assert (store.homes, store.sessions) == (find_homes([tmp_path]), [])
    one_step("first").save(tmp_path)
    assert texts(refresh(store)) == ["first"]


@pytest.mark.parametrize(
    ("made", "agent", "engine"),
    [
        ("h/profiles", "dsh", "token-slimmer"),
        (".dsh/storages", "dsh", "token-slimmer"),
        (".claude/skills", "claude", "once"),
        ("h/projects", "claude", "once"),
        ("h/settings.json", "claude", "once"),
        (".codex/sessions", "codex", "once"),
        ("h/config.toml", "codex", "once"),
    ],
)
def test_a_home_without_sessions_is_known_as_its_agents(tmp_path, made, agent, engine):
    (tmp_path / made).mkdir(parents=True)
    home = (tmp_path / made).parent
    assert open_store(home).homes == find_homes([home]) == [Home(agent, home)]
    assert get_agent(agent).default_engine == engine


def test_a_store_knows_where_its_logs_lie(tmp_path):
    log = one_step("text").save(tmp_path)
    store = open_store(tmp_path)
    assert holds_logs(store, log) and not holds_logs(store, tmp_path / "audit.html")


def test_a_relative_session_root_counts_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    patch = tmp_path / "profiles/web/cordis.patch.yml"
    patch.parent.mkdir(parents=True)
    patch.write_text("- id: session-persistence-jsonl\n  config:\n    root: elsewhere\n")
    one_step("moved").save(tmp_path, root="shop/elsewhere")
    one_step("wrong place", "s2").save(tmp_path, root="elsewhere")
    assert texts(open_store(tmp_path)) == ["moved"]
    patch.write_text("- id: session-persistence-jsonl\n  config: [")
    assert open_store(tmp_path).sessions == []


def test_a_copied_session_counts_once(tmp_path):
    folder = one_step("once").save(tmp_path).parent
    shutil.copytree(folder, folder.with_name("s1 - Copy"))
    store = open_store(tmp_path)
    assert texts(store) == ["once"] and "is a copy of" in store.problems[0]


def test_progress_reaches_its_total_and_can_cancel(tmp_path):
    one_step("text").save(tmp_path)

    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_store(tmp_path, cancel)
    seen = []
    assert texts(open_store(tmp_path, lambda *counts: seen.append(counts))) == ["text"]
    assert seen[-1][0] == seen[-1][1] > 0


def test_a_text_is_a_store_of_one_result():
    store = open_text("a\r\nb\n", "notes.txt", "generic")
    [result] = store.results
    assert (result.text.load(), result.text_stats.lines, result.logged_tokens) == (
        ["a\r\nb\n"],
        3,
        2,
    )
    assert [entry.result for entry in store.sessions[0].entries] == [result]
    assert refresh(store) is store


def test_a_file_is_shown_as_a_read_would_give_it():
    expected = envelope("a.py", ["a", "", "x" * 2000 + "... (line truncated to 2000 chars)"])
    for text in (f"a\r\n\r\n{'x' * 2001}\r\n", expected, expected + "\n"):
        [result] = open_text(text, "a.py", "read").results
        assert (result.text.load(), result.text_stats.tokens) == ([expected], tokens(expected))
