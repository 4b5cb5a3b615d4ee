"""The flags of the `slim` command."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from functools import partial
from typing import NoReturn

from slimtui import __version__
from slimtui.engines import COMMAND_ENGINE, ENGINE_NAMES
from slimtui.engines.settings import CONTENT_TYPES
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

EXAMPLES = """\
slim build.log
pytest 2>&1 | slim --budget 1000
slim -- npm test
slim --save-original snapshots --json build.log
slim --restore 3f2a9c1e 120-159"""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SlimtuiError(_("{problem}; see slim --help").format(problem=message))


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="slim",
        usage="slim [OPTIONS] [FILE]\n       slim [OPTIONS] -- COMMAND...\n"
        "       slim --restore ID [FIRST-LAST] [--store DIR] [--block I]",
        description=_("Cut a file, a pipe or a command's output to a token budget."),
        epilog="\n  ".join([_("examples:"), *EXAMPLES.split("\n")])
        + "\n\n"
        + _("exit status: 0 slimmed or restored, 3 unchanged, 1 error; with --, the command's"),
        # Asking for the terminal's width would import shutil on every run.
        formatter_class=partial(RawDescriptionHelpFormatter, width=80, max_help_position=26),
    )
    add_arguments(parser)
    return parser


def add_arguments(parser: ArgumentParser) -> None:
    count = partial(_whole_number, 0)
    add = parser.add_argument
    add("path", nargs="?", metavar="FILE", help=_("the file to slim (default: standard input)"))
    add("-f", "--file", help=_("the same as FILE"))
    add("-b", "--budget", type=count, metavar="N", help=_("tokens (default: 2000; a read 5000)"))
    add("-k", "--kind", choices=("read", "generic"), help=_("read: a file that the agent reads"))
    add("-t", "--type", choices=CONTENT_TYPES, help=_("override the content type"))
    add("--intent", action="store_true", help=_("assume analysis intent"))
    add("--engine", choices=ENGINE_NAMES, default=COMMAND_ENGINE, help=_("the way to slim"))
    add("--set", action="append", default=[], metavar="KEY=VALUE", help=_("set an option"))
    add("--encoding", metavar="NAME", help=_("the encoding of input that is not UTF-8"))
    add("--full", action="store_true", help=_("pass everything through, byte for byte"))
    add("--json", action="store_true", help=_("figures to stdout as JSON, the text to stderr"))
    add("--lang", metavar="en|zh", help=_("the language (default: the locale's)"))
    add("--version", action="version", version=f"slim {__version__}")
    add = parser.add_argument_group(_("snapshots")).add_argument
    add("--save-original", metavar="DIR", help=_("save the original there before slimming"))
    add("--no-save", action="store_true", help=_("keep no snapshot of a command's output"))
    add("--restore", metavar="ID", help=_("print a saved original; the id's start is enough"))
    add("--store", metavar="DIR", help=_("where it is (default: where commands' output is saved)"))
    add("--block", type=count, metavar="I", help=_("only that text block"))
    add("--lines", type=_range, metavar="FIRST-LAST", help=_("those lines, as a marker names them"))
    add("--chars", type=_range, metavar="FIRST-LAST", help=_("only those characters of the lines"))
    add("--offset", metavar="LINE", help=_("the first line"))
    add("--limit", type=count, metavar="LINES", help=_("how many lines"))


def parse(arguments: list[str]) -> Namespace:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = build_parser()
    args = parser.parse_args(arguments[:split])
    args.command = arguments[split + 1 :]
    if split < len(arguments) and not args.command:
        parser.error(_("a command must follow --"))
    try:
        _settle_lines(args)
    except ArgumentTypeError as error:
        parser.error(str(error))
    given = [args.path, args.file, args.restore, args.command or None]
    if len(given) - given.count(None) > 1:
        parser.error(_("give only one of FILE, --restore and -- COMMAND"))
    for name in ("store", "block", "lines", "chars", "offset", "limit"):
        if args.restore is None and getattr(args, name) is not None:
            parser.error(_("{flag} needs --restore").format(flag=f"--{name}"))
    if args.save_original is not None and (args.no_save or args.restore is not None):
        parser.error(_("--save-original goes with neither --no-save nor --restore"))
    if args.encoding is not None and (args.command or args.restore is not None):
        parser.error(_("--encoding goes with a file or a pipe"))
    if "" in (args.path, args.file, args.save_original, args.store):
        parser.error(_("a path is empty"))
    name = args.path or args.file
    args.file = None if name == "-" else name
    return args


def _settle_lines(args: Namespace) -> None:
    """Turn a marker's range, wherever it was given, into `offset` and `limit`."""
    ranges = [] if args.lines is None else [args.lines]
    if args.restore is not None and args.path and re.match(r"(lines? )?\d", args.path):
        ranges.append(_range(args.path))
        args.path = None
    if args.offset is not None and not args.offset.isdecimal():
        ranges.append(_range(args.offset))
        args.offset = None
    if ranges and (len(ranges) > 1 or args.offset is not None or args.limit is not None):
        raise ArgumentTypeError(_("give one range, or --offset and --limit"))
    if ranges:
        args.offset, args.limit = ranges[0].start, len(ranges[0])
    elif args.offset is not None:
        args.offset = _whole_number(1, args.offset)


def _range(text: str) -> range:
    """`12-98`, `lines 12-98` or `12`, counted from 1."""
    match = re.fullmatch(r"(?:lines? )?(\d{1,15})(?:[-–](\d{1,15}))?", text)
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 1 <= first <= last:
        raise ArgumentTypeError(_("{text} is not a range such as 12-98").format(text=text))
    return range(first, last + 1)


def _whole_number(minimum: int, text: str) -> int:
    if not (text.isdecimal() and len(text) < 16 and int(text) >= minimum):
        message = _("{text} is not a whole number from {minimum}")
        raise ArgumentTypeError(message.format(text=text, minimum=minimum))
    return int(text)
