"""Tokens as providers bill them, estimated offline from a few counts of a text's characters."""

from collections.abc import Sequence
from functools import cache
from operator import mul

from slimtui.tokens.features import Features, text_features
from slimtui.tokens.weights import FAMILIES, WEIGHTS

__all__ = ["Features", "count_tokens", "family_of", "text_features", "tokens_of"]

_WEIGHTS_OF = dict(zip(FAMILIES, zip(*WEIGHTS, strict=True), strict=True))
_NAME_PARTS = {
    "deepseek": ("deepseek",),
    "claude": ("claude", "opus", "sonnet", "haiku", "fable"),
}


@cache
def family_of(model: str) -> str:
    """claude, deepseek or openai. The last stands for any other model too."""
    name = model.lower()
    fitting = (family for family, parts in _NAME_PARTS.items() if any(p in name for p in parts))
    return next(fitting, "openai")


def tokens_of(features: Sequence[int], model: str) -> float:
    """The tokens of a text with these features. It is linear: features may be added first."""
    total: float = sum(map(mul, features, _WEIGHTS_OF[family_of(model)]))
    return total


def count_tokens(text: str, model: str) -> int:
    """Close to what the provider of `model` bills for `text` as input."""
    return max(round(tokens_of(text_features([text]), model)), bool(text))
