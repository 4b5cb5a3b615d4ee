import signal
from pathlib import Path

import pytest

from slimtui.agents import all_agents
from slimtui.i18n import use_language

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Run as a background job, the tests would hand an ignored Ctrl+C on to what they start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the real user's stores, cache and preferences."""
    home = tmp_path_factory.mktemp("user")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in (*(agent.home_variable for agent in all_agents()), "NO_COLOR", "LANGUAGE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("SLIMTUI_DEBUG", "SLIMTUI_LANG", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"SLIMTUI_{name}_DIR", str(home / name.lower()))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    yield home
    use_language("en")


@pytest.fixture(scope="session")
def shared():
    """The reference data, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not in ../shared")
    return SHARED
