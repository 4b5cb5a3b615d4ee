"""The few files that an agent loads in order to call slimtui."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.live_files import LAUNCH_FILE, LINK, encode_json

SIGNATURE = "`slimtui off` removes it"
"""By these words the last of a shim's files is known as slimtui's own, so they must not change."""
OwnFiles = Mapping[Path, Path | dict[str, Any]]
"""By where it goes, a file to copy or an object to write as JSON."""


class Shim(NamedTuple):
    folder: Path
    """Where link.mjs and launch.json go."""
    files: OwnFiles
    """The agent loads the shim once the last is there, which holds `SIGNATURE`."""
    inherits_environment: bool = False
    """Whether it can only add variables to the environment of a process that it starts…"""
    credentials: tuple[str, ...] = ()
    """…and so has to empty these."""

    @property
    def entry(self) -> Path:
        return list(self.files)[-1]

    @property
    def launch_file(self) -> Path:
        return self.folder / LAUNCH_FILE

    @property
    def paths(self) -> list[Path]:
        """In the order of writing."""
        return [self.launch_file, self.folder / LINK.name, *self.files]

    def contents(self, launch: dict[str, Any]) -> dict[Path, bytes]:
        return contents_of({self.launch_file: launch, self.folder / LINK.name: LINK, **self.files})


def contents_of(files: OwnFiles) -> dict[Path, bytes]:
    return {
        path: source.read_bytes() if isinstance(source, Path) else encode_json(source)
        for path, source in files.items()
    }
