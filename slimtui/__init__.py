"""Inspect and tune the compression of a coding agent's tool results."""

from typing import TYPE_CHECKING

from slimtui.errors import SlimtuiError

if TYPE_CHECKING:
    from slimtui.api import slim
    from slimtui.tokens import count_tokens

__version__ = "0.2.0"
__all__ = ["SlimtuiError", "count_tokens", "slim"]

_MODULES = {"count_tokens": "slimtui.tokens", "slim": "slimtui.api"}


def __getattr__(name: str) -> object:
    """Import on first use, since `slim` and a live agent's child start anew for each result."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(__import__(_MODULES[name], fromlist=[name]), name)
