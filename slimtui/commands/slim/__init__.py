"""The `slim` command. It runs for every tool call, so it imports only what the call needs."""

import gc
import io
import os
import sys
from itertools import takewhile
lazy import json

from slimtui.commands.language import choose_language
from slimtui.commands.slim.arguments import Arguments, read_arguments
from slimtui.commands.slim.slimmer import Output, Slimmer
from slimtui.commands.slim.streams import cause_of, notify, read_input, read_past, too_large, write
from slimtui.errors import SlimtuiError
from slimtui.i18n import use_language
lazy from slimtui.commands.slim.child import CannotRun, Child, Stopped
lazy from slimtui.commands.slim.figures import figures
lazy from slimtui.commands.slim.restoring import restore
lazy from slimtui.commands.slim.wrapping import WrappedCommand

SLIMMED, FAILED, UNCHANGED, INTERRUPTED = 0, 1, 3, 130
MAX_INPUT_BYTES = 256 * 2**20


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    if argv is None:
        # One short job that makes no cycles: collecting would only rescan its lines.
        gc.disable()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # For --help. On Windows a pipe is in the locale's code page, which may lack Chinese.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        use_language(choose_language(_asked_language(arguments)))
        return _run(read_arguments(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("SLIMTUI_DEBUG"):
            raise
        notify(cause_of(error))
        return FAILED
    finally:
        if argv is None:
            # Python would collect once more as it exits.
            gc.freeze()


def _asked_language(arguments: list[str]) -> str | None:
    """Needed before the parser exists, since its help is translated."""
    flags = takewhile("--".__ne__, arguments)
    for flag in flags:
        name, _equals, value = flag.partition("=")
        if name == "--lang":
            return value or next(flags, None)
    return None


def _run(args: Arguments) -> int:
    if args.restore is not None:
        write(sys.stdout, [restore(args)])
        return SLIMMED
    slimmer = Slimmer(args)
    if args.command:
        return _run_command(slimmer, args)
    if args.file and not args.full and os.path.getsize(args.file) > MAX_INPUT_BYTES:
        raise SlimtuiError(too_large(MAX_INPUT_BYTES))
    if args.full and not args.json:
        write(sys.stdout, read_input(args.file))
        return UNCHANGED
    data = read_past(read_input(args.file), MAX_INPUT_BYTES)
    if len(data) > MAX_INPUT_BYTES:
        raise SlimtuiError(too_large(MAX_INPUT_BYTES))
    return _print(slimmer.slim_input(data), slimmer, args)


def _run_command(slimmer: Slimmer, args: Arguments) -> int:
    try:
        child = Child(args.command)
    except CannotRun as error:
        notify(str(error))
        return error.status
    stream = sys.stderr if args.json else sys.stdout
    wrapped = WrappedCommand(slimmer, child, stream, MAX_INPUT_BYTES)
    try:
        try:
            output = wrapped.run(needs_figures=args.json)
        finally:
            status = child.finish()
        if output:
            _print(output, slimmer, args)
    except Stopped as stopped:
        status = stopped.status
    finally:
        wrapped.release_background()
    return status


def _print(output: Output, slimmer: Slimmer, args: Arguments) -> int:
    write(sys.stderr if args.json else sys.stdout, [output.data])
    if args.json:
        write(sys.stdout, [json.dumps(figures(output, slimmer.settings), indent=2).encode(), b"\n"])
    # With --json, stderr holds the text, and the figures say what a notice would.
    messages = [] if args.json else list(output.notices)
    if output.failure:
        messages.append(output.failure)
    if messages and not output.data.endswith(b"\n"):
        write(sys.stderr, [b"\n"])
    for message in messages:
        notify(message)
    if output.failure:
        return FAILED
    return SLIMMED if output.changed else UNCHANGED
