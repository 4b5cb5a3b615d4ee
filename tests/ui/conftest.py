import pytest


@pytest.fixture(autouse=True)
def failures_are_raised(user_home, monkeypatch):
    """The app would otherwise turn a bug into a notification, and the test would pass."""
    monkeypatch.setenv("SLIMTUI_DEBUG", "1")
