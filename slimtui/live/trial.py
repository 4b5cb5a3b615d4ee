"""Proof that this Python can do the whole job: slim a result, save it, and read it back."""

from pathlib import Path
lazy from tempfile import TemporaryDirectory

from slimtui.agents.live_protocol import Fault
from slimtui.engines import LIVE_DEFAULT, get_engine
from slimtui.engines.context import Origin
from slimtui.recovery.disk import DiskRecovery
from slimtui.recovery.locations import live_location
from slimtui.runtime import slim_result
lazy from slimtui.recovery.snapshots import open_snapshot

SAMPLE = "".join(f"warning: unit {number % 20} has no tests\n" for number in range(200))


def run_trial() -> None:
    """Raises unless it all works."""
    with TemporaryDirectory(prefix="slimtui-") as home:
        recovery = DiskRecovery(live_location(home, "trial"), "trial", "trial")
        settings = get_engine(LIVE_DEFAULT).defaults()
        result = slim_result([SAMPLE], Origin(), settings, recovery=recovery)
        if result.save_error:
            raise Fault("saving", result.save_error)
        if not result.slimmed.changed or open_snapshot(Path(recovery.folder)).load() != {0: SAMPLE}:
            raise Fault("crash", "the sample was not slimmed and saved")
