"""Plain data and named tuples as bytes, for the cache."""

import io
import pickle
import sys
from compression import zstd
from typing import Any


class _RecordsOnly(pickle.Unpickler):
    """It makes nothing that could run code, whoever wrote the bytes."""

    def find_class(self, module: str, name: str) -> Any:
        if module in sys.modules or module.startswith("slimtui."):
            found = super().find_class(module, name)
            if isinstance(found, type) and issubclass(found, tuple):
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
