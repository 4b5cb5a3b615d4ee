"""The command of `slim -- COMMAND`: run without a shell, its two streams read as one."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from queue import Empty, Queue
from threading import Thread
from time import monotonic

from slimtui.commands.slim.streams import read_chunks, tell
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

NOT_RUNNABLE, NOT_FOUND = 126, 127
POLL_SECONDS = 0.1
PATIENCE_SECONDS = 2.0
"""How long to wait for more output, in all, once the command has ended."""
_CMD_SPECIALS = frozenset('"%!^&|<>\r\n')
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class CannotRun(SlimtuiError):
    """The command did not start. `status` is what a shell would give."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Child:
    """While it runs, a signal to stop is its business, so that what it wrote is not lost."""

    def __init__(self, command: list[str]) -> None:
        arguments = for_windows(command) if os.name == "nt" else command
        try:
            self._process = subprocess.Popen(
                arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
            )
        except OSError as error:
            raise CannotRun(
                _("cannot run {name}: {cause}").format(name=command[0], cause=error.strerror),
                NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE,
            ) from None
        self._handlers = ExitStack()
        for name in _STOP_SIGNALS:
            # Under nohup, say, a signal is ignored and must stay so.
            if (number := getattr(signal, name, 0)) and signal.getsignal(number) != signal.SIG_IGN:
                self._handlers.callback(signal.signal, number, signal.signal(number, self._pass_on))
        self._chunks: Queue[bytes] = Queue(maxsize=16)
        self._unwanted = False
        Thread(target=self._read, daemon=True).start()

    def output(self) -> Iterator[bytes]:
        """Ends with the pipe, or soon after the command if it left a server holding the pipe."""
        patience = PATIENCE_SECONDS
        chunk: bytes | None = None
        while chunk != b"" and patience > 0:
            asked, chunk = monotonic(), None
            with suppress(Empty):
                chunk = self._chunks.get(timeout=POLL_SECONDS)
            if self._process.poll() is not None:
                patience -= monotonic() - asked
            if chunk:
                yield chunk
        if chunk != b"":
            tell(_("the command left a process running; its later output is not shown"))
        self.finish()

    def finish(self) -> int:
        """Wait for the command, and give its status as a shell would. Signals are ours again."""
        self._unwanted = True
        with suppress(Empty):
            self._chunks.get_nowait()
        with self._handlers:
            status = self._process.wait()
        # Windows gives 32 unsigned bits, and `sys.exit` takes them signed.
        return 128 - status if status < 0 else status - 2**32 * (status >= 2**31)

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for chunk in read_chunks(pipe.fileno()):
                self._chunks.put(chunk)
                if self._unwanted:
                    return
        self._chunks.put(b"")

    def _pass_on(self, number: int, _frame: object) -> None:
        if not _came_from_keyboard(number):
            self._process.send_signal(number)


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
