"""Expiry between saves, so that old snapshots go even if nothing is ever saved again."""

import os
import time
from contextlib import suppress

from slimtui.errors import SlimtuiError
from slimtui.recovery.locations import INDEX
lazy from slimtui.recovery.index import open_index

_IDLE_SECONDS = 3600


def expire_if_idle(store: str) -> None:
    """By the age limit of the store's last save. It costs one `stat`, but for once an hour."""
    index = os.path.join(store, INDEX)
    with suppress(OSError, SlimtuiError):
        if time.time() - os.stat(index).st_mtime > _IDLE_SECONDS:
            with open_index(store) as opened:
                opened.expire(None)
            os.utime(index)
