"""The tokens that a provider puts around a text: roles, call ids and the like."""

from slimtui.tokens import family_of
from slimtui.tokens.weights import FRAMING

_IMAGE_TOKENS = 1200
"""About a screenshot's worth. The logs do not give an image's size."""


def framing_tokens(label: str, model: str) -> float:
    """For one entry of a context, by its label."""
    return _IMAGE_TOKENS if label == "image" else FRAMING[family_of(model)].get(label, 0)
