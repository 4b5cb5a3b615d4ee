"""Inspect and tune the compression of a coding agent's tool results."""

from slimtui.api import slim
from slimtui.errors import SlimtuiError

__version__ = "0.1.0"
__all__ = ["SlimtuiError", "slim"]
