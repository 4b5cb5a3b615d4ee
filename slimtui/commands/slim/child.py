"""The command of `slim -- COMMAND`: run without a shell, its two streams read as one."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, Queue
from select import select
from threading import Thread
from time import monotonic

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

NOT_RUNNABLE, NOT_FOUND = 126, 127
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 0.5
"""How long to wait for more output, in all, once the command has ended."""
_CHUNK_BYTES = 2**16
_MOST_LATE_BYTES = 4 * 2**20
"""More than the pipe and the queue can hold: what follows is not the command's own."""
_SHELL = "/bin/sh"
_CMD_SPECIALS = frozenset('"%!^&|<>\r\n')
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class CannotRun(SlimtuiError):
    """The command did not start. `status` is what a shell would give."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Stopped(BaseException):
    """A signal asked `slim` to stop after the command had ended."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


class Child:
    """While it runs, a signal to stop is its business, so that what it wrote is not lost."""

    def __init__(self, command: list[str]) -> None:
        arguments = for_windows(command) if os.name == "nt" else command
        try:
            self._process = _start(arguments)
        except OSError as error:
            raise CannotRun(
                _("cannot run {name}: {cause}").format(name=command[0], cause=error.strerror),
                NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE,
            ) from None
        assert self._process.stdout
        self._pipe = self._process.stdout
        self._handlers = ExitStack()
        for name in _STOP_SIGNALS:
            # Under nohup, say, a signal is ignored and must stay so.
            if (number := getattr(signal, name, 0)) and signal.getsignal(number) != signal.SIG_IGN:
                self._handlers.callback(signal.signal, number, signal.signal(number, self._pass_on))
        self._chunks: Queue[bytes] = Queue(maxsize=16)
        self._is_unwanted = self._is_held = self._signals_stop = False
        self.was_signalled = False
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def output(self) -> Iterator[bytes]:
        """Chunks as they come, and an empty one whenever there has been none for a moment.

        It ends with the command, or soon after if that left a server holding the pipe.
        """
        patience, late_bytes = PATIENCE_SECONDS, 0
        while patience > 0 and late_bytes < _MOST_LATE_BYTES:
            asked, chunk = monotonic(), None
            with suppress(Empty):
                chunk = self._chunks.get(timeout=POLL_SECONDS)
            if chunk == b"":
                yield from self._ticks_until_exit()
                return
            if not self.is_running:
                patience -= monotonic() - asked
                late_bytes += len(chunk or b"")
            yield chunk or b""
        self._is_held = True
        deadline = monotonic() + 2 * POLL_SECONDS
        while not self._chunks.empty() or (self._reader.is_alive() and monotonic() < deadline):
            with suppress(Empty):
                yield self._chunks.get(timeout=POLL_SECONDS / 5)

    def held_pipe(self) -> int | None:
        """The descriptor to go on reading, if a process that the command left still holds it."""
        return self._pipe.fileno() if self._is_held and not self._pipe.closed else None

    def wait(self) -> int:
        """The command's status, as a shell would give it. Further output is not wanted."""
        self._is_unwanted = True
        with suppress(Empty):
            self._chunks.get_nowait()
        status = self._process.wait()
        # Windows gives 32 unsigned bits, and `sys.exit` takes them signed.
        return 128 - status if status < 0 else status - 2**32 * (status >= 2**31)

    def finish(self) -> int:
        """Wait, and make signals ours again."""
        with self._handlers:
            return self.wait()

    @contextmanager
    def signals_stop(self) -> Iterator[None]:
        """In here the first signal raises `Stopped`, since there is no command to pass it to."""
        self._signals_stop = True
        try:
            yield
        finally:
            self._signals_stop = False

    def _ticks_until_exit(self) -> Iterator[bytes]:
        """A command may close its output and go on, and what it has printed must not wait."""
        while self.is_running:
            try:
                self._process.wait(POLL_SECONDS)
            except subprocess.TimeoutExpired:
                yield b""

    def _read(self) -> None:
        descriptor = self._pipe.fileno()
        while not self._is_held:
            # Windows cannot wait for a pipe with a time limit.
            if os.name == "nt" or select([descriptor], [], [], POLL_SECONDS)[0]:
                chunk = os.read(descriptor, _CHUNK_BYTES)
                if not chunk or (self._is_unwanted and not self._is_held):
                    self._pipe.close()
                    self._chunks.put(b"")
                    return
                self._chunks.put(chunk)

    def _pass_on(self, number: int, _frame: object) -> None:
        if self._signals_stop:
            self._signals_stop = False
            raise Stopped(number)
        self.was_signalled = True
        if not _came_from_keyboard(number):
            self._process.send_signal(number)


def _start(arguments: list[str]) -> subprocess.Popen[bytes]:
    """As a shell does: descriptors such as that of `<(…)` stay open, and `#!` may be left out."""
    # On Windows the open ones would include slim's own output, which a server would then hold.
    is_windows = os.name == "nt"
    try:
        return subprocess.Popen(
            arguments,
            bufsize=0,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            close_fds=is_windows,
        )
    except OSError as error:
        if is_windows or error.errno != errno.ENOEXEC or arguments[0] == _SHELL:
            raise
        return _start([_SHELL, "-c", 'exec "$0" "$@"', *arguments])


def for_windows(command: list[str]) -> list[str]:
    """Find `npm` as `npm.cmd`. Windows gives such a script to cmd.exe, which no quoting tames."""
    found = [shutil.which(command[0]) or command[0], *command[1:]]
    if found[0].rstrip(". ").lower().endswith((".cmd", ".bat")):
        for argument in found:
            if not _CMD_SPECIALS.isdisjoint(argument):
                raise CannotRun(
                    _(
                        "{name} is a batch file, and cmd.exe would interpret {argument}; "
                        "run the program behind it, or pipe its output into slim"
                    ).format(name=found[0], argument=argument),
                    NOT_RUNNABLE,
                )
    return found


def _came_from_keyboard(number: int) -> bool:
    """The terminal signals the command too, and many take a second Ctrl-C as "skip clean-up"."""
    if sys.platform == "win32":
        return number != signal.SIGTERM
    if number in (signal.SIGINT, signal.SIGQUIT):
        with suppress(OSError), open("/dev/tty", "rb") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
