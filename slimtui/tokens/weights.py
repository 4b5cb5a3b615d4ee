"""Written by tests/fitting/token_weights.py, which says what each family rests on."""

FAMILIES = ["claude", "openai", "deepseek"]
WEIGHTS = (
    (0.197, 0.059, 0.082),  # laterLetter
    (0.965, 0.899, 0.869),  # threeLaterDigits
    (0.372, 0.117, 0.230),  # laterCapital
    (0.076, 0.539, 0.467),  # wordAfterSpace
    (0.788, 0.673, 0.637),  # wordInName
    (0.254, 0.619, 0.774),  # wordAfterMark
    (1.717, 1.135, 1.531),  # word
    (0.107, 0.000, 0.000),  # laterDigit
    (1.469, 2.594, 1.926),  # numberAfterSpace
    (1.355, 1.282, 1.366),  # number
    (0.030, 0.084, 0.101),  # laterRuler
    (0.238, 0.120, 0.045),  # laterMark
    (1.027, 0.902, 0.933),  # mark
    (0.095, 0.107, 0.102),  # laterSpace
    (0.239, 0.277, 0.088),  # indent
    (0.176, 0.210, 0.180),  # space
    (0.937, 0.050, 0.268),  # joinedNewline
    (1.178, 1.624, 1.499),  # newline
    (0.316, 0.702, 1.253),  # laterSymbol
    (0.800, 0.800, 0.800),  # symbol
    (0.609, 0.245, 0.293),  # alphabet
    (1.094, 0.638, 0.612),  # kana
    (1.073, 0.691, 0.525),  # han
    (1.486, 0.656, 0.782),  # hangul
    (3.374, 0.971, 1.956),  # emoji
)
"""For each feature, its tokens in each family."""
FRAMING = {"claude": 41, "openai": 10, "deepseek": 10}
"""The tokens around each reply and tool result."""
