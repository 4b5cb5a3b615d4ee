"""Written by tests/fitting/token_weights.py, which says what each family rests on."""

WEIGHTS: dict[str, tuple[float, ...]] = {
    "claude": (
        0.197,  # laterLetter
        0.965,  # threeLaterDigits
        0.372,  # laterCapital
        0.076,  # wordAfterSpace
        0.788,  # wordInName
        0.254,  # wordAfterMark
        1.717,  # word
        0.107,  # laterDigit
        1.469,  # numberAfterSpace
        1.355,  # number
        0.030,  # laterRuler
        0.238,  # laterMark
        1.027,  # mark
        0.095,  # laterSpace
        0.239,  # indent
        0.176,  # space
        0.937,  # joinedNewline
        1.178,  # newline
        0.316,  # laterSymbol
        0.800,  # symbol
        0.609,  # alphabet
        1.094,  # kana
        1.073,  # han
        1.486,  # hangul
        3.374,  # emoji
    ),
    "openai": (
        0.059,  # laterLetter
        0.899,  # threeLaterDigits
        0.117,  # laterCapital
        0.539,  # wordAfterSpace
        0.673,  # wordInName
        0.619,  # wordAfterMark
        1.135,  # word
        0.000,  # laterDigit
        2.594,  # numberAfterSpace
        1.282,  # number
        0.084,  # laterRuler
        0.120,  # laterMark
        0.902,  # mark
        0.107,  # laterSpace
        0.277,  # indent
        0.210,  # space
        0.050,  # joinedNewline
        1.624,  # newline
        0.702,  # laterSymbol
        0.800,  # symbol
        0.245,  # alphabet
        0.638,  # kana
        0.691,  # han
        0.656,  # hangul
        0.971,  # emoji
    ),
    "deepseek": (
        0.082,  # laterLetter
        0.869,  # threeLaterDigits
        0.230,  # laterCapital
        0.467,  # wordAfterSpace
        0.637,  # wordInName
        0.774,  # wordAfterMark
        1.531,  # word
        0.000,  # laterDigit
        1.926,  # numberAfterSpace
        1.366,  # number
        0.101,  # laterRuler
        0.045,  # laterMark
        0.933,  # mark
        0.102,  # laterSpace
        0.088,  # indent
        0.180,  # space
        0.268,  # joinedNewline
        1.499,  # newline
        1.253,  # laterSymbol
        0.800,  # symbol
        0.293,  # alphabet
        0.612,  # kana
        0.525,  # han
        0.782,  # hangul
        1.956,  # emoji
    ),
}
FRAMING = {"claude": 41, "openai": 10, "deepseek": 10}
"""The tokens around each reply and tool result."""
