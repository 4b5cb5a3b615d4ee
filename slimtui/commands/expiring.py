"""Every `slimtui` command deletes the snapshots that have expired since the last save."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from slimtui.agents import all_agents
from slimtui.recovery.expiry import expire_if_idle
from slimtui.recovery.locations import LIVE_FOLDER, command_location


def expire_snapshots(homes: list[Path]) -> None:
    """Those of `slim`, and of the live engines in `homes` or else in the usual homes."""
    with suppress(Exception):
        expire_if_idle(command_location().store)
    with suppress(Exception):
        for each in homes or [agent.usual_home() for agent in all_agents()]:
            if (home := each.expanduser()).is_dir():
                expire_if_idle(str(home / LIVE_FOLDER), partial(_snapshot_folders, str(home)))


def _snapshot_folders(home: str) -> list[Path]:
    """Whichever agent's home it is."""
    return [each for agent in all_agents() for each in agent.live_host().snapshot_folders(home)]
