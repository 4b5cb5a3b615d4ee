"""Bytes in and out of the `slim` command: exact through pipes, harmless on a terminal."""

import codecs
import errno
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO
lazy import select

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.errors import describe
lazy from slimtui.report.words import plain

CHUNK_BYTES = 2**20


def read_input(path: str | None) -> Iterator[bytes]:
    """The chunks of a file, or of standard input."""
    if path is not None:
        with open(path, "rb", buffering=0) as file:
            yield from read_chunks(file.fileno())
    elif sys.stdin is None or sys.stdin.isatty():
        raise SlimtuiError(_("give a file, a pipe or -- COMMAND; see slim --help"))
    else:
        yield from read_chunks(sys.stdin.fileno())


def read_chunks(descriptor: int) -> Iterator[bytes]:
    while True:
        try:
            chunk = os.read(descriptor, CHUNK_BYTES)
        except BlockingIOError:
            _wait([descriptor], [])
            continue
        if not chunk:
            return
        yield chunk


def read_past(chunks: Iterator[bytes], limit: int) -> bytes:
    """All the chunks, or just enough of them to pass `limit` bytes."""
    taken, size = [], 0
    for chunk in chunks:
        taken.append(chunk)
        size += len(chunk)
        if size > limit:
            break
    return b"".join(taken)


def is_binary(data: bytes) -> bool:
    """Whether these are not lines of bytes. A stray NUL, or `find -print0`, is still text."""
    head = data[:8000]
    nuls = head.count(0)
    return nuls > 0 and (nuls + head.decode(errors="replace").count("\ufffd")) * 8 > len(head)


def write(stream: TextIO | None, chunks: Iterable[bytes]) -> bool:
    """Write all, however slow the reader is. False, and no error, if it has left."""
    if stream is None:
        return False
    if stream.isatty():
        _show(stream, chunks)
        return True
    for chunk in chunks:
        rest = memoryview(chunk)
        while rest:
            try:
                rest = rest[os.write(stream.fileno(), rest[:CHUNK_BYTES]) :]
            except BlockingIOError:
                _wait([], [stream.fileno()])
            except OSError as error:
                # Windows reports a closed pipe as an invalid argument.
                if error.errno in (errno.EPIPE, errno.EINVAL, errno.ECONNRESET):
                    return False
                raise
    return True


def notify(message: str) -> None:
    """A line for the user. It may quote a path or a manifest, so it is made plain first."""
    line = f"slim: {message}"
    if not line.isprintable():
        line = _plain_lines(line)
    write(sys.stderr, [f"{line}\n".encode()])


def too_large(limit: int) -> str:
    message = _("the input is over the limit of {size} MiB; only --full takes more")
    return message.format(size=limit >> 20)


def cause_of(error: Exception) -> str:
    return _("out of memory") if isinstance(error, MemoryError) else describe(error)


def _show(terminal: TextIO, chunks: Iterable[bytes]) -> None:
    """As text, since a Windows console takes bytes in its own code page."""
    for text in codecs.iterdecode(chunks, "utf-8", "replace"):
        shown = _plain_lines(text).encode(terminal.encoding, "replace")
        terminal.write(shown.decode(terminal.encoding))
        terminal.flush()


def _plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def _wait(readable: list[int], writable: list[int]) -> None:
    """Node, for one, hands its children pipes that do not block."""
    select.select(readable, writable, [])
