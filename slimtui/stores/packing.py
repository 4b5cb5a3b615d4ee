"""Plain data and named tuples as bytes, for the cache."""

import io
import pickle
import sys
from collections.abc import Sequence
from compression import zstd
from typing import Any

lazy from msgspec import Struct, msgpack


class _RecordsOnly(pickle.Unpickler):
    """It makes nothing that could run code, whoever wrote the bytes."""

    def find_class(self, module: str, name: str) -> Any:
        if module in sys.modules or module.startswith("slimtui."):
            found = super().find_class(module, name)
            if isinstance(found, type) and (issubclass(found, tuple) or issubclass(found, Struct)):
                return found
        raise pickle.UnpicklingError(name)


def to_bytes(value: Any) -> bytes:
    return pickle.dumps(value)


def from_bytes(data: bytes | memoryview) -> Any:
    return _RecordsOnly(io.BytesIO(data)).load()


def packed(value: Any) -> bytes:
    return zstd.compress(to_bytes(value), -1)


def unpacked(data: bytes) -> Any:
    return from_bytes(zstd.decompress(data))


def packed_records(records: Sequence[object]) -> bytes:
    """For many of one type, which MessagePack writes and reads several times as fast as pickle."""
    try:
        return zstd.compress(msgpack.encode(records), -1)
    except UnicodeEncodeError, OverflowError:
        # It refuses half an emoji, which a log written by Node can hold.
        return packed(records)


def unpacked_records[T](data: bytes, kind: type[T]) -> list[T]:
    plain = zstd.decompress(data)
    records: list[T] = (
        from_bytes(plain)
        if plain.startswith(pickle.PROTO)
        else msgpack.decode(plain, type=list[kind])  # type: ignore[valid-type]
    )
    return records
