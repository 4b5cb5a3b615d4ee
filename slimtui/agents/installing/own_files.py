"""Where slimtui's own files lie in a home, and what is left to tidy around them."""

from pathlib import Path

from slimtui.agents.installing.agent_home import AgentHome
from slimtui.agents.installing.files import stray_files
from slimtui.agents.installing.shim import SIGNATURE
from slimtui.agents.live_files import ERROR_FILE, FOLDER
from slimtui.errors import SlimtuiError
from slimtui.i18n import _


def shim_paths(config: AgentHome) -> list[Path]:
    """None of them, if the user has a plugin of their own there."""
    if not (shim := config.shim):
        return []
    entry = config.seen[shim.entry]
    is_ours = not entry or SIGNATURE.encode() in entry or shim.folder == config.folder
    return shim.paths if is_ours else []


def check_shim_is_ours(config: AgentHome) -> None:
    if config.shim and not shim_paths(config):
        problem = _("{file} is a plugin that slimtui did not write, and is left as it is")
        raise SlimtuiError(problem.format(file=config.shim.entry))


def program_paths(config: AgentHome) -> list[Path]:
    of_controls = (path for control in config.controls.values() for path in control.files)
    return [*of_controls, *shim_paths(config)]


def found_folders(config: AgentHome) -> list[str]:
    """Those around the programs that were there before, and so are the user's."""
    if config.record.found_folders is not None:
        return config.record.found_folders
    shared = (folder for folder in _program_folders(config) if FOLDER not in folder.parts[-2:])
    return [recorded_name(config, folder) for folder in shared if folder.is_dir()]


def leftovers(config: AgentHome) -> list[Path]:
    """What a killed run may have left, and the folders that go once they are empty."""
    own = [config.record_file, config.settings_file, config.folder / ERROR_FILE]
    paths = [*own, *program_paths(config), *(file.path for file in config.user_files())]
    found = found_folders(config)
    made = (one for one in _program_folders(config) if recorded_name(config, one) not in found)
    return [*stray_files(paths), *made]


def recorded_name(config: AgentHome, path: Path) -> str:
    """It outlasts a move of the home."""
    return (path.relative_to(config.home) if path.is_relative_to(config.home) else path).as_posix()


def _program_folders(config: AgentHome) -> list[Path]:
    """Those inside the home or the folder of the user's settings, the deepest first."""
    roots = {config.home, *(file.path.parent for file in config.user_files())}
    around = {folder for path in program_paths(config) for folder in path.parents} - {config.folder}
    return sorted((one for one in around if not roots.isdisjoint(one.parents)), reverse=True)
