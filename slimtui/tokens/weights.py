"""Tokens for each of `features.FEATURE_NAMES`."""

_FIRST = (
    0.09,
    0.02,
    0.3,
    0.7,
    0.9,
    0.3,
    1.3,
    0.2,
    1.0,
    1.0,
    0.1,
    0.8,
    1.0,
    0.5,
    1.0,
    1.0,
    1.0,
    2.0,
)
WEIGHTS: dict[str, tuple[float, ...]] = {"claude": _FIRST, "openai": _FIRST, "deepseek": _FIRST}
FRAMING: dict[str, dict[str, float]] = {
    "claude": {"result": 25, "reply": 30},
    "openai": {},
    "deepseek": {},
}
