"""Search and translate bytes with stringzilla, which is installed only where it has a wheel.

Elsewhere `bytes` gives the same answers, and an engine takes up to twice as long.
"""

from collections.abc import Callable

Searchable: Callable[[bytes], bytes]
translate: Callable[[bytes, bytes], bytes]
try:
    from stringzilla import Str as Searchable  # type: ignore[no-redef]
    from stringzilla import translate  # type: ignore[no-redef]
except ImportError:
    Searchable, translate = bytes, bytes.translate

__all__ = ["Searchable", "translate"]
