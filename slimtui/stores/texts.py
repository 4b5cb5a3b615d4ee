"""A log's texts, numbered in reading order and compressed in chunks that are quick to reach.

A text file is only ever appended to, and a chunk is only believed if its checksum is right.
"""

import zlib
from bisect import bisect_right
from functools import lru_cache
from operator import itemgetter

from slimtui.atomic import open_private
from slimtui.stores.records import Chunk, LogIndex, packed, unpacked

CHUNK_CHARS = 2**16
_KEPT_CHUNKS = 64


class DamagedChunk(Exception):
    """A chunk is not what was written."""


class TextWriter:
    def __init__(self, path: str, before: LogIndex | None) -> None:
        self.path = path
        self.chunks: list[Chunk] = list(before.chunks) if before else []
        self.count = before.text_count if before else 0
        self._texts: list[list[str]] = []
        self._chars = 0

    def add(self, blocks: list[str]) -> int:
        """Returns the text's number."""
        chars = sum(map(len, blocks))
        if self._chars + chars > CHUNK_CHARS:
            self.flush()
        self._texts.append(blocks)
        self._chars += chars
        self.count += 1
        return self.count - 1

    def flush(self) -> None:
        if not self._texts:
            return
        data = packed(self._texts)
        where: int | bytes
        try:
            with open(self.path, "ab", opener=open_private) as file:
                file.write(data)
                file.flush()
                where = file.tell() - len(data)
        except OSError:
            where = data
        self.chunks.append((self.count - len(self._texts), where, len(data), zlib.crc32(data)))
        self._texts, self._chars = [], 0


def read_text(path: str, chunks: list[Chunk], number: int) -> list[str]:
    index = bisect_right(chunks, number, key=itemgetter(0)) - 1
    chunk = chunks[index]
    # A large text has a chunk to itself, which is not worth the memory to keep.
    is_alone = index + 1 < len(chunks) and chunks[index + 1][0] == chunk[0] + 1
    return list((_read_chunk if is_alone else _recall_chunk)(path, chunk)[number - chunk[0]])


def _read_chunk(path: str, chunk: Chunk) -> list[list[str]]:
    _first, where, size, checksum = chunk
    if isinstance(where, bytes):
        data = where
    else:
        try:
            with open(path, "rb", buffering=0) as file:
                file.seek(where)
                data = file.read(size)
        except OSError:
            raise DamagedChunk from None
    if zlib.crc32(data) != checksum:
        raise DamagedChunk
    texts: list[list[str]] = unpacked(data)
    return texts


_recall_chunk = lru_cache(_KEPT_CHUNKS)(_read_chunk)
