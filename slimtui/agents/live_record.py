"""What became of the latest results in one home, as the live processes note it for `status`."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from slimtui.agents.live_files import HEARTBEAT_FILE
from slimtui.atomic import open_private, write_atomically

RECENT = 50
_MOST_BYTES = 8000


class Outcome(StrEnum):
    SLIMMED = "slimmed"
    WHOLE = "whole"
    """There was nothing to slim."""
    FAILED = "failed"


class RecentCall(NamedTuple):
    time: float
    outcome: Outcome


def note_calls(folder: Path, outcomes: Sequence[Outcome]) -> None:
    """Several agents may do so at once. A record that cannot be written is left out."""
    path = folder / HEARTBEAT_FILE
    with suppress(OSError):
        with open(path, "ab", opener=open_private) as file:
            file.write(_lines([RecentCall(time.time(), outcome) for outcome in outcomes]))
        if os.path.getsize(path) > _MOST_BYTES:
            write_atomically(path, _lines(recent_calls(folder)), durable=False)


def recent_calls(folder: Path) -> list[RecentCall]:
    """Oldest first. A fault of the shim's own is noted only with its next answered message."""
    try:
        text = (folder / HEARTBEAT_FILE).read_text("ascii", "replace")
    except OSError:
        return []
    found = re.findall(rf"(?m)^(\d{{1,12}}\.\d+) ({'|'.join(Outcome)})$", text)
    return [RecentCall(float(stamp), Outcome(word)) for stamp, word in found[-RECENT:]]


def is_failing(calls: Sequence[RecentCall]) -> bool:
    """Whether results fail, with none slimmed since. One with nothing to slim proves little."""
    tried = [call.outcome for call in calls if call.outcome != Outcome.WHOLE]
    return tried[-2:] == [Outcome.FAILED] * 2 or (
        bool(calls) and calls[-1].outcome == Outcome.FAILED
    )


def _lines(calls: Sequence[RecentCall]) -> bytes:
    return "".join(f"{call.time:.3f} {call.outcome}\n" for call in calls).encode()
