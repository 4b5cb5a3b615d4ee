import pytest

from slimtui.agents import get_agent


@pytest.fixture
def lines_stay_lost(monkeypatch):
    """Makes dsh an agent that puts no lines back, so that its references can go stale."""
    dsh = get_agent("dsh")
    monkeypatch.setattr(dsh, "host", dsh.host._replace(puts_lines_back=False))
