import pytest

from tests.ui.shop import shop_home


@pytest.fixture(autouse=True)
def failures_are_raised(user_home, monkeypatch):
    """The app would otherwise turn a bug into a notification, and the test would pass."""
    monkeypatch.setenv("SLIMTUI_DEBUG", "1")


@pytest.fixture
def shop(user_home):
    """Where slimtui finds it without being told."""
    return shop_home(user_home / ".claude")
