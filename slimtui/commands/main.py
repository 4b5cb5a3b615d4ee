"""The `slimtui` command: choose the language and the subcommand, and report errors plainly."""

import atexit
import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Collection
from importlib import import_module
from typing import NoReturn

from slimtui import __version__
from slimtui.commands.expiring import expire_snapshots
from slimtui.commands.language import choose_language
from slimtui.decoding import use_encoding
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import N_, _, use_language
from slimtui.report.words import plain_lines
lazy from slimtui.commands.slim import main as slim

COMMANDS = {
    "inspect": N_("open the app, with results beside their slimmed form (the default)"),
    "ledger": N_("what you spent, and what slimming would save and hide"),
    "on": N_("switch on slimming, and what else your sessions advise"),
    "status": N_("whether it is on and working, and what it has saved"),
    "off": N_("take slimtui out of your agents again"),
    "search": N_("find the results that hold a text"),
    "context": N_("which sessions grew largest, and what filled them"),
    "findings": N_("what slimming would hide that the agent went on to need"),
    "tune": N_("compare engines and budgets, with a recommendation"),
    "apply": N_("change the settings that your agent slims with"),
    "snapshots": N_("list, check, view and delete saved originals"),
    "export": N_("write a comparison or the store's audit as one HTML file"),
    "slim": N_("slim a file, a pipe or a command's output"),
    "completion": N_("print a shell completion script"),
}
EXAMPLES = """\
slimtui ledger
slimtui on
slimtui search ConnectionRefusedError
slimtui inspect pwsh 1
slimtui context --home ~/.claude"""


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2; every usage error here is 1.
        raise SlimtuiError(f"{message}\n{self.format_usage().rstrip()}")


def build_parser(loaded: Collection[str] = COMMANDS) -> ArgumentParser:
    """The parser, with the flags of the `loaded` commands only: importing them takes time."""
    parser = Parser(
        prog="slimtui",
        description=_("Inspect and tune the compression of a coding agent's tool results."),
        epilog=_examples(EXAMPLES),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"slimtui {__version__}")
    _add_language(parser)
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=_(summary),
            description=_(summary),
            formatter_class=RawDescriptionHelpFormatter,
        )
        if name in loaded and name == "slim":
            # It parses its own arguments; these are for completion.
            import_module("slimtui.commands.slim.flags").add_arguments(command)
        elif name in loaded:
            module = import_module(f"slimtui.commands.{name}")
            module.add_arguments(command)
            _add_language(command)
            command.epilog = _examples(module.EXAMPLES)
            command.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    if arguments[:1] == ["slim"]:
        return slim(arguments[1:])
    # Start-up makes many objects and frees almost none; the default threshold rescans them.
    gc.set_threshold(50_000, 20, 100)
    # The collections at exit would spend up to seconds on the ledger's objects.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("SLIMTUI_DEBUG"):
            raise
        print(plain_lines(f"slimtui: {describe(error)}"), file=sys.stderr)
        return 1


def _dispatch(arguments: list[str]) -> int:
    early = Parser(prog="slimtui", add_help=False, allow_abbrev=False)
    _add_language(early)
    chosen, arguments = early.parse_known_args(arguments)
    use_language(choose_language(chosen.lang))
    first = arguments[0] if arguments else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["inspect", *arguments]
    args = build_parser(arguments[:1]).parse_args(arguments)
    use_encoding(getattr(args, "encoding", None))
    expire_snapshots(getattr(args, "homes", []))
    status: int = args.run(args)
    return status


def _add_language(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", metavar="en|zh", help=_("the language (default: the locale's)"))


def _examples(lines: str) -> str:
    return "\n  ".join([_("examples:"), *(line.strip() for line in lines.strip().split("\n"))])
