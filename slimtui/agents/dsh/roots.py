"""Where the profiles of a dsh home put logs and snapshots. A log does not say which wrote it."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from slimtui.engines import token_slimmer
from slimtui.errors import SlimtuiError
from slimtui.recovery.locations import LIVE_FOLDER
from slimtui.stores.files import scan
lazy from slimtui.agents.dsh.cordis.config import load_config

_PATCH_FILE = "cordis.patch.yml"

_Patches = tuple[tuple[str | None, bytes], ...]


class Roots(NamedTuple):
    sessions: list[Path]
    """Besides the usual one."""
    snapshots: list[Path]


def configured_roots(home: Path) -> Roots:
    return _roots(home, _patches(home), os.getcwd())


def _patches(home: Path) -> _Patches:
    """The patch files that may move a root, by profile. Parsing all would be slow."""
    files: dict[str | None, Path] = {None: home / _PATCH_FILE}
    files.update({entry.name: Path(entry.path, _PATCH_FILE) for entry in scan(home / "profiles")})
    found = []
    for profile, file in files.items():
        with suppress(OSError):
            data = file.read_bytes().replace(b"\0", b"") if file.is_file() else b""
            if b"session-persistence" in data or b"rootDir" in data:
                found.append((profile, data))
    return tuple(found)


@lru_cache(8)
def _roots(home: Path, patches: _Patches, _working_directory: str) -> Roots:
    """As in dsh, a relative session root counts from the working directory."""
    sessions, snapshots = [], [home / token_slimmer.SNAPSHOT_FOLDER]
    for profile, _data in patches:
        with suppress(SlimtuiError, OSError, RuntimeError, ValueError):
            config = load_config(home, profile)
            if config.session_root:
                sessions.append(config.session_root.resolve())
            root = config.plugin(token_slimmer.ENGINE.name).config.get("recovery.rootDir")
            if isinstance(root, str) and root.strip():
                snapshots.append((home / os.path.expanduser(root)).resolve())
    return Roots(sessions, list(dict.fromkeys([*snapshots, home / LIVE_FOLDER])))
