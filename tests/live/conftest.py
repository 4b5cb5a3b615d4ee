import json

import pytest

from slimtui.commands.main import main
from tests.live.agents import AGENTS, INSTALLED


@pytest.fixture(params=AGENTS)
def agent(request, tmp_path):
    """A real agent. A test for just some of them names those with `only`."""
    if not INSTALLED:
        pytest.skip("needs the real agents: see docs/live.md")
    return AGENTS[request.param](tmp_path, request.param)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "家 home").mkdir()
    return tmp_path / "家 home"


@pytest.fixture
def run(home, capsys):
    def run(command, *arguments, agent="dsh", status=0):
        assert main([command, "--home", str(home), "--agent", agent, *arguments]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out + err

    return run
