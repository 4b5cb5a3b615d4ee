"""A log as a stream of lines, compressed or not, which can be taken up where it stopped."""

from collections.abc import Iterator
from compression import zstd
from typing import BinaryIO

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

MAX_LINE_BYTES = 128 * 2**20
FREE_BYTES, MAX_BYTE_RATIO = 256 * 2**20, 1000
"""A compressed log may unpack to this much, and to this many times its size besides."""
FREE_LINES = 200_000
"""It may hold this many lines, and one more for each of its own bytes."""

_MAGIC = b"\x28\xb5\x2f\xfd"
_PIECE_BYTES = 2**18
# Each frame's end copies the unused input, and dsh's frames are small.
_INPUT_BYTES = 2**14

ResumePoint = tuple[int, int]
"""An offset in the file at which decoding can start, and the decoded bytes to pass over there."""


class LogLines:
    """The whole lines between `start` and byte `size`, many at a time."""

    def __init__(self, file: BinaryIO, size: int, start: ResumePoint) -> None:
        self._file = file
        self._size = size
        self._offset, self._skip = start
        self._decoded = 0
        """The bytes decoded since `_offset`."""
        self._rest: list[bytes] = []
        self._rest_bytes = 0
        self.torn = False
        """Whether the last frame is incomplete."""
        self.split_frame = False
        """Whether a complete frame ended in the middle of a line."""

    @property
    def resume_at(self) -> ResumePoint:
        """Just after the last line taken."""
        return self._offset, self._decoded - self._rest_bytes

    @property
    def rest(self) -> bytes:
        """What follows the last line end."""
        return b"".join(self._rest)

    def take_rest(self) -> None:
        self._rest, self._rest_bytes = [], 0

    def __iter__(self) -> Iterator[bytes]:
        for piece in self._pieces():
            self._decoded += len(piece)
            piece, self._skip = piece[self._skip :], max(0, self._skip - len(piece))
            end = piece.rfind(b"\n") + 1
            lines = b""
            if end:
                lines = b"".join((*self._rest, memoryview(piece)[:end]))
                self.take_rest()
            self._rest.append(piece[end:])
            self._rest_bytes += len(piece) - end
            if self._rest_bytes > MAX_LINE_BYTES:
                message = _("it has a line of more than {limit} MiB")
                raise SlimtuiError(message.format(limit=MAX_LINE_BYTES >> 20))
            yield lines

    def _pieces(self) -> Iterator[bytes]:
        self._file.seek(0)
        head = self._file.read(4)
        self._file.seek(self._offset)
        if head == _MAGIC or (head[1:] == b"\x2a\x4d\x18" and head[0] >> 4 == 5):
            return self._unpacked()
        return self._plain()

    def _read(self, most: int) -> bytes:
        return self._file.read(max(0, min(most, self._size - self._file.tell())))

    def _plain(self) -> Iterator[bytes]:
        self._offset += self._skip
        self._skip = 0
        self._file.seek(self._offset)
        while piece := self._read(_PIECE_BYTES):
            yield piece

    def _unpacked(self) -> Iterator[bytes]:
        room = FREE_BYTES + MAX_BYTE_RATIO * self._size
        lines_left = FREE_LINES + self._size
        data = b""
        while data := data or self._read(_INPUT_BYTES):
            frame = zstd.ZstdDecompressor()
            while not frame.eof:
                if frame.needs_input and not (data := data or self._read(_INPUT_BYTES)):
                    self.torn = True
                    return
                try:
                    piece, data = frame.decompress(data, _PIECE_BYTES), b""
                except zstd.ZstdError as error:
                    message = _("its compressed data is corrupt ({cause})")
                    raise SlimtuiError(message.format(cause=error)) from None
                room, lines_left = room - len(piece), lines_left - piece.count(b"\n")
                if room < 0 or lines_left < 0:
                    raise _bomb()
                yield piece
            data = frame.unused_data
            if self._rest_bytes:
                self.split_frame = True
            elif not self._skip:
                self._offset, self._decoded = self._file.tell() - len(data), 0


def _bomb() -> SlimtuiError:
    return SlimtuiError(_("it unpacks to far more than any log of its size"))
