import time

import pytest

from slimtui.agents import following, opening
from slimtui.agents.opening import open_store
from tests.stores.dsh_log import DshLog
from tests.stores.views import texts


def save(home, name):
    log = DshLog(name, createdAt=ord(name) * 10**10)
    log.step(name)
    log.save(home)


def followed_until(follower, store, expected):
    for _look in range(500):
        if texts(store := follower.refresh(store)) == expected:
            return store
        time.sleep(0.01)
    pytest.fail("the change was not noticed")


def test_a_quiet_store_is_not_walked_and_a_change_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(following, "WALK_SECONDS", 10**6)
    (tmp_path / "profiles").mkdir()
    follower = following.StoreFollower()
    store = follower.refresh(open_store(tmp_path))
    save(tmp_path, "a")
    store = followed_until(follower, store, ["a"])
    walks, survey = [], opening.survey
    monkeypatch.setattr(opening, "survey", lambda *args: walks.append(args) or survey(*args))
    assert all(follower.refresh(store) is store for _look in range(20)) and len(walks) < 10
    save(tmp_path, "b")
    followed_until(follower, store, ["a", "b"])


def test_a_store_that_cannot_be_watched_is_walked(tmp_path, monkeypatch):
    def refuse(*_folders, **_options):
        raise OSError("OS file watch limit reached")
        yield

    monkeypatch.setattr(following, "watch", refuse)
    save(tmp_path, "a")
    follower = following.StoreFollower()
    store = follower.refresh(open_store(tmp_path))
    save(tmp_path, "b")
    assert texts(follower.refresh(store)) == ["a", "b"]
