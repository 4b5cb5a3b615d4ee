"""Inspect and tune the compression of a coding agent's tool results."""

from slimtui.errors import SlimtuiError
lazy from slimtui.api import slim
lazy from slimtui.tokens import count_tokens

__version__ = "0.3.0"
__all__ = ["SlimtuiError", "count_tokens", "slim"]
