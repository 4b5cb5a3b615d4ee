"""The `slim` command's arguments. Most runs have no flag, and do without loading argparse."""

from types import SimpleNamespace

from slimtui.engines import COMMAND_ENGINE
lazy from slimtui.commands.slim.flags import parse

_SWITCHES = ("intent", "full", "json", "no_save")
_VALUES = (
    *("path", "file", "budget", "kind", "type", "encoding", "lang", "save_original"),
    *("restore", "store", "block", "lines", "chars", "offset", "limit"),
)


class Arguments(SimpleNamespace):
    """Each flag by its name, with `command` holding all after `--` and `file` None for a pipe."""


def read_arguments(arguments: list[str]) -> Arguments:
    match arguments:
        case []:
            return _without_flags(command=[])
        case ["--", _, *_]:
            return _without_flags(command=arguments[1:])
        case [path] if path and not path.startswith("-"):
            return _without_flags(command=[], path=path, file=path)
    return Arguments(**vars(parse(arguments)))


def _without_flags(**given: object) -> Arguments:
    unset = dict.fromkeys(_SWITCHES, False) | dict.fromkeys(_VALUES)
    return Arguments(engine=COMMAND_ENGINE, set=[], **unset | given)
