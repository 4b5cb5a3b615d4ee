import pytest

from tests.live.agents import AGENTS, INSTALLED


@pytest.fixture(params=AGENTS)
def agent(request, tmp_path):
    """A real agent. A test for just some of them names those with `only`."""
    if not INSTALLED:
        pytest.skip("needs the real agents: see docs/live.md")
    return AGENTS[request.param](tmp_path, request.param)
