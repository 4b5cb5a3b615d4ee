"""A log's texts, numbered in reading order and compressed in chunks that are quick to reach."""

import zlib
from bisect import bisect_right
from functools import lru_cache
from operator import attrgetter

from slimtui.stores.cache import LogCache
from slimtui.stores.packing import packed, unpacked
from slimtui.stores.records import Chunk, LogIndex

CHUNK_CHARS = 2**16
_KEPT_CHUNKS = 64


class MissingChunk(Exception):
    """It has been deleted from the cache, or is damaged."""


class TextWriter:
    def __init__(self, cache: LogCache | None = None, before: LogIndex | None = None) -> None:
        self.cache = cache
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
        if self._texts and self.cache:
            first, data = self.count - len(self._texts), packed(self._texts)
            name = f"texts {first} {len(data)} {zlib.crc32(data)}"
            self.chunks.append(Chunk(first, name if self.cache.save(name, data) else data))
        self._texts, self._chars = [], 0


def read_text(cache: LogCache, chunks: list[Chunk], number: int) -> list[str]:
    index = bisect_right(chunks, number, key=attrgetter("first"))
    first, where = chunks[index - 1]
    # A large text has a chunk to itself, which is not worth the memory to keep.
    is_alone = any(following.first == first + 1 for following in chunks[index : index + 1])
    return list((_read_chunk if is_alone else _recall_chunk)(cache, where)[number - first])


def _read_chunk(cache: LogCache, where: str | bytes) -> list[list[str]]:
    if not (data := cache.load(where) if isinstance(where, str) else where):
        raise MissingChunk
    texts: list[list[str]] = unpacked(data)
    return texts


_recall_chunk = lru_cache(_KEPT_CHUNKS)(_read_chunk)
