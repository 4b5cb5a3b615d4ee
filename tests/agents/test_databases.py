import pickle
from contextlib import closing

import pytest

from slimtui.agents import register_agent, unregister_agent
from slimtui.agents.following import StoreFollower
from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store, refresh
from slimtui.errors import SlimtuiError
from slimtui.stores import cached_log, databases
from slimtui.stores.model import Home
from slimtui.stores.texts import _recall_chunk
from tests.agents.toy_database import Toy, ToyDatabase, add_step, connect
from tests.stores.agent_rows import claude_step, save
from tests.stores.views import empty_cache, is_cached, texts


@pytest.fixture(autouse=True)
def toy():
    register_agent(Toy())
    yield
    unregister_agent("toy")


@pytest.fixture
def home(user_home):
    return user_home / ".toy"


@pytest.fixture
def database(home):
    with closing(connect(home)) as connection:
        for session, output in (("a", "one"), ("a", "hunter2"), ("b", "other")):
            add_step(connection, session, output)
        yield connection


def test_a_database_is_many_sessions_beside_other_agents(database, home, user_home):
    save(user_home / ".claude/projects/p/c.jsonl", claude_step("m", "c", "claude"))
    store = open_store()
    assert texts(store) == ["one", "hunter2", "other", "claude"]
    toy = (Home("toy", home), home / "toy.db")
    assert [(s.id, s.home, s.path) for s in store.sessions[:2]] == [("a", *toy), ("b", *toy)]
    assert texts(open_store(home / "toy.db")) == ["one", "hunter2", "other"]
    unregister_agent("toy")
    assert texts(pickle.loads(pickle.dumps(store.open_again))()) == texts(store)


def test_only_a_session_that_has_changed_is_read_again(database):
    follower = StoreFollower()
    store = follower.refresh(open_store())
    assert refresh(store) is store
    database.execute("UPDATE step SET data = replace(data, 'one', 'uno'), updated = 1 WHERE id = 1")
    later = follower.refresh(store)
    assert texts(later) == ["uno", "hunter2", "other"] and later.sessions[1] is store.sessions[1]
    assert later.sessions[0].identity != store.sessions[0].identity
    _recall_chunk.cache_clear()
    with pytest.raises(SlimtuiError, match=r"toy\.db has been replaced"):
        texts(store)
    assert texts(open_store()) == ["uno", "hunter2", "other"]


def test_a_database_that_has_not_changed_is_not_opened(database, monkeypatch):
    monkeypatch.setattr(cached_log, "is_settled", lambda stamps: True)
    open_store()
    monkeypatch.setattr(ToyDatabase, "versions", None)
    monkeypatch.setattr(ToyDatabase, "rows", None)
    assert len(texts(open_store())) == 3


def test_a_lost_cache_is_made_good(database):
    store = open_store()
    empty_cache()
    _recall_chunk.cache_clear()
    assert texts(store) == ["one", "hunter2", "other"]


@pytest.mark.parametrize("deleted", ["id = 2", "session = 'a'"])
@pytest.mark.parametrize("next_store", [None, DEMO])
def test_deleted_rows_leave_the_cache(database, deleted, next_store):
    open_store()
    assert is_cached("hunter2") and not is_cached("credential")
    database.execute(f"DELETE FROM step WHERE {deleted}")
    open_store(next_store)
    assert not is_cached("hunter2") and is_cached("other")


def test_only_the_session_tables_can_be_read(database, monkeypatch):
    monkeypatch.setattr(ToyDatabase, "rows", lambda _, c, __: c.execute("SELECT * FROM account"))
    [problem] = open_store().problems
    assert "account.token is prohibited" in problem


def test_reading_leaves_a_closed_database_as_it_was(database, home):
    database.close()
    before = {path: path.read_bytes() for path in home.iterdir()}
    assert len(texts(open_store())) == 3
    assert before == {path: path.read_bytes() for path in home.iterdir()}


def test_a_locked_or_damaged_database_is_named_and_skipped(home, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_SECONDS", 0)
    with closing(connect(home, "DELETE")) as connection:
        add_step(connection, "a", "one")
        (home / "toy-old.db").write_text("not a database" * 99)
        connection.execute("BEGIN EXCLUSIVE")
        add_step(connection, "a", "two")
        store = open_store()
        assert store.problems == [
            f"{home / 'toy-old.db'} is skipped: file is not a database",
            f"{home / 'toy.db'} is skipped: database is locked",
        ]
        connection.execute("COMMIT")
    assert texts(refresh(store)) == ["one", "two"]
