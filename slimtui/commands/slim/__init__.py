"""The `slim` command. It runs for every tool call, so it imports only what the call needs."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from itertools import chain, takewhile

from slimtui.commands.language import choose_language
from slimtui.commands.slim.flags import parse
from slimtui.commands.slim.job import Job, Outcome
from slimtui.commands.slim.streams import cause_of, read_input, read_past, tell, write
from slimtui.errors import SlimtuiError
from slimtui.i18n import _, use_language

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
        return _run(parse(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("SLIMTUI_DEBUG"):
            raise
        tell(cause_of(error))
        return FAILED


def _asked_language(arguments: list[str]) -> str | None:
    """Needed before the parser exists, since its help is translated."""
    flags = takewhile("--".__ne__, arguments)
    for flag in flags:
        name, _equals, value = flag.partition("=")
        if name == "--lang":
            return value or next(flags, None)
    return None


def _run(args: Namespace) -> int:
    if args.restore is not None:
        from slimtui.commands.slim.snapshots import restore

        write(sys.stdout, [restore(args)])
        return SLIMMED
    job = Job(args)
    if args.command:
        return _run_command(job, args)
    if args.file and not args.full and os.path.getsize(args.file) > MAX_INPUT_BYTES:
        raise SlimtuiError(_too_large())
    return _serve(job, args, read_input(args.file))


def _run_command(job: Job, args: Namespace) -> int:
    from slimtui.commands.slim.child import CannotRun, Child

    try:
        child = Child(args.command)
    except CannotRun as error:
        tell(str(error))
        return error.status
    try:
        _serve(job, args, child.output())
    finally:
        status = child.finish()
    return status


def _serve(job: Job, args: Namespace, chunks: Iterator[bytes]) -> int:
    text_stream = sys.stderr if args.json else sys.stdout
    if args.full and not args.json:
        write(text_stream, chunks)
        return UNCHANGED
    data = read_past(chunks, MAX_INPUT_BYTES)
    if len(data) > MAX_INPUT_BYTES:
        if args.command:
            # A command may not be safe to repeat, so its output must go somewhere.
            write(text_stream, chain([data], chunks))
        tell(_too_large())
        return FAILED
    outcome = job.slim(data)
    write(text_stream, [outcome.output])
    if args.json:
        _print_json(job, outcome)
    # With --json, stderr holds the text, and the figures say what a notice would.
    messages = [] if args.json else list(outcome.notices)
    if outcome.failure:
        messages.append(outcome.failure)
    if messages and not outcome.output.endswith(b"\n"):
        write(sys.stderr, [b"\n"])
    for message in messages:
        tell(message)
    if outcome.failure:
        return FAILED
    return SLIMMED if outcome.changed else UNCHANGED


def _print_json(job: Job, outcome: Outcome) -> None:
    import json

    write(sys.stdout, [json.dumps(job.figures(outcome), indent=2).encode(), b"\n"])


def _too_large() -> str:
    return _("the input is over the limit of {size} MiB; only --full takes more").format(
        size=MAX_INPUT_BYTES >> 20
    )
