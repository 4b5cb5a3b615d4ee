"""What `inspect` and `export` share: choosing results from a store, or reading a file or a pipe."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from slimtui.commands.common import open_workspace
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.selection import Selection, select
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Session
lazy from slimtui.agents.opening import tidy_cache
lazy from slimtui.decoding import decode_text, ends_lines_with_cr
lazy from slimtui.stores.plain_text import open_text

MAX_TEXT_BYTES = 256 * 2**20


def add_choice_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "tool",
        nargs="?",
        metavar="TOOL",
        help=_("only this tool's results; list: each tool's largest"),
    )
    add("count", nargs="?", type=int, metavar="COUNT", help=_("only this many of the largest"))
    add("--file", metavar="PATH", help=_("a text file instead of a store; - reads a pipe"))
    add(
        "--kind",
        choices=("generic", "read"),
        default="generic",
        help=_("read: as a file that the agent read"),
    )
    add("--command", default="", help=_("the command that gave the text; noise-filter needs it"))


def open_choice(
    args: Namespace, on_usage: Callable[[list[Session]], None] | None = None
) -> tuple[Workspace, Selection]:
    if args.count is not None and args.count < 1:
        raise SlimtuiError(_("COUNT must be 1 or more"))
    if args.file is None:
        workspace = open_workspace(args, on_usage=on_usage)
        selection = select(workspace.store, args.tool, args.count, workspace.scope)
        if args.tool and selection.results:
            workspace = workspace.led_by(selection.results[0].home)
        return workspace, selection
    if args.tool:
        raise SlimtuiError(
            _("--file takes no TOOL; for a file as the agent reads it, add --kind read")
        )
    tidy_cache()
    name = _("standard input") if args.file == "-" else args.file
    store = open_text(_read_text(args.file, name), name, args.kind, args.command)
    return open_workspace(args, store), select(store, None, None)


def _read_text(path: str, name: str) -> str:
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise SlimtuiError(_("--file - reads a pipe, but nothing is piped in"))
    with (
        open(0, "rb", closefd=False) if path == "-" else Path(path).expanduser().open("rb") as file
    ):
        too_large = os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES
        data = b"" if too_large else file.read(MAX_TEXT_BYTES + 1)
    if too_large or len(data) > MAX_TEXT_BYTES:
        raise SlimtuiError(
            _("{name} is over the limit of {size} MiB").format(name=name, size=MAX_TEXT_BYTES >> 20)
        )
    text = decode_text(data, name)
    if path != "-" and ends_lines_with_cr(text):
        return text.replace("\r", "\n")
    # Only a file that was saved with CRLF throughout: a stray CR belongs to the output.
    is_crlf = "\r" in text and path != "-" and text.count("\r\n") == text.count("\n")
    return text.replace("\r\n", "\n") if is_crlf else text
