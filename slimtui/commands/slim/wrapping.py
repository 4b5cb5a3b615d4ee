"""`slim -- COMMAND`: no output is lost or held back for long, however the run ends."""

from collections.abc import Iterator
from itertools import chain
from time import monotonic
from typing import TextIO

from slimtui.commands.slim.child import Child, Stopped
from slimtui.commands.slim.early_output import EarlyOutput
from slimtui.commands.slim.slimmer import Output, Slimmer, encode
from slimtui.commands.slim.streams import is_binary, notify, too_large, write
from slimtui.i18n import _
from slimtui.recovery.expiry import expire_if_idle
lazy from slimtui.commands.slim.background import start_reader

SHOW_AFTER_SECONDS = 1.0
SETTLE_SECONDS = 0.1
"""Output waits this long for the command to end, as it often does right after its last words."""
_SLOW_TO_SLIM_BYTES = 2**16
_MOST_AFTER_A_SIGNAL = (32 * 2**20, 500_000)
"""Bytes and lines. More takes seconds to slim, and whoever sent the signal is waiting."""


class WrappedCommand:
    def __init__(self, slimmer: Slimmer, child: Child, stream: TextIO, max_bytes: int) -> None:
        self._slimmer = slimmer
        self._child = child
        self._stream = stream
        self._max_bytes = max_bytes
        self._recovery = slimmer.new_recovery()
        self._early = EarlyOutput(slimmer.budget)
        self._output = bytearray()

    def run(self, needs_figures: bool) -> Output | None:
        """What is left to print; None if all has gone out already."""
        chunks = self._child.output()
        if (self._slimmer.changes_nothing and not needs_figures) or not self._collect(chunks):
            self._pass_through(chunks)
            return None
        self._child.wait()
        if self._recovery and self._recovery.location.store:
            expire_if_idle(self._recovery.location.store)
        if self._child.was_signalled and not needs_figures and self._is_best_left_in_snapshot():
            self._leave_early()
            return None
        data, self._output = bytes(self._output), bytearray()
        try:
            with self._child.signals_stop():
                return self._slimmer.slim_bytes(data, self._recovery, self._early.shown)
        except Stopped:
            self._output = bytearray(data)
            self._leave_early()
            raise

    def release_background(self) -> None:
        """A process that the command left behind would die at its next write, with no reader."""
        if (pipe := self._child.held_pipe()) is None:
            return
        try:
            recovery = self._slimmer.new_recovery()
            start_reader(pipe, recovery)
        except Exception:
            recovery = None
        if recovery:
            message = _("the command left a process running; for its later output: {command}")
            notify(message.format(command=recovery.restore_command))
        else:
            notify(_("the command left a process running; its later output is not shown"))

    def _collect(self, chunks: Iterator[bytes]) -> bool:
        """False as soon as the output turns out to be one that passes whole, or has no reader."""
        started = monotonic()
        # With --full, the figures wait for the whole output, and a marker has no place in it.
        show_after = float("inf") if self._slimmer.changes_nothing else SHOW_AFTER_SECONDS
        unshown_since = None
        for chunk in chunks:
            now = monotonic()
            if chunk:
                self._output += chunk
                unshown_since = unshown_since or now
                if self._recovery:
                    self._recovery.add(chunk)
            if len(self._output) > self._max_bytes:
                notify(too_large(self._max_bytes))
                return False
            if self._recovery and now - started > SETTLE_SECONDS:
                self._recovery.flush()
            is_due = unshown_since and now - unshown_since >= SETTLE_SECONDS
            if is_due and now - started >= show_after and self._child.is_running:
                if is_binary(bytes(self._output[:8000])) or not self._show_more(is_last=False):
                    return False
                unshown_since = None
        if self._recovery and len(self._output) > _SLOW_TO_SLIM_BYTES:
            self._recovery.flush()
        return True

    def _is_best_left_in_snapshot(self) -> bool:
        most_bytes, most_lines = _MOST_AFTER_A_SIGNAL
        is_large = len(self._output) > most_bytes or self._output.count(b"\n") > most_lines
        return is_large and self._recovery is not None and not self._recovery.error

    def _show_more(self, is_last: bool) -> bool:
        """False if the reader has left."""
        recovery = self._recovery if self._recovery and not self._recovery.error else None
        had_marker = self._early.shown.marker
        restore_command = recovery.restore_command if recovery else None
        data = self._early.advance(self._output, restore_command, is_last)
        if recovery and self._early.shown.marker and not had_marker:
            recovery.record_served(encode("".join(self._early.shown)))
        return write(self._stream, [data])

    def _pass_through(self, chunks: Iterator[bytes]) -> None:
        if self._recovery:
            self._recovery.discard()
        held = self._output[len(encode(self._early.shown.text)) :]
        write(self._stream, filter(None, chain([bytes(held)], chunks)))

    def _leave_early(self) -> None:
        """There is no time to slim: say where the output is, or else give all of it."""
        if self._recovery:
            self._recovery.flush()
        if self._recovery and not self._recovery.error:
            self._show_more(is_last=True)
        else:
            self._pass_through(iter(()))
