"""Every `slimtui` command deletes the snapshots that have expired since the last save."""

from contextlib import suppress
from pathlib import Path

from slimtui.agents import all_agents
from slimtui.recovery.expiry import expire_if_idle
from slimtui.recovery.locations import LIVE_FOLDER, command_location


def expire_snapshots(homes: list[Path]) -> None:
    """Those of `slim`, and of the live engines in `homes` or else in the usual homes."""
    # A path whose ~ names no user is for the command to report.
    with suppress(RuntimeError):
        expire_if_idle(command_location().store)
        for each in homes or [agent.usual_home() for agent in all_agents()]:
            expire_if_idle(str(each.expanduser() / LIVE_FOLDER))
