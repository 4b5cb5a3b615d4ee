"""ASCII stand-ins for the characters that some terminals, mostly East Asian, draw double-width."""

_STAND_INS = {
    "▁▂▃▄▅▆▇█": "._:-=+*#",
    "▏▎▍▌▋▊▉▐▕▔▀░▒▓▞": "._:-=+*||--.:%/",
    "─━│┃╭╮╰╯┌┐└┘├┤┬┴┼╱╎": "--||+++++++++++++ :",
    "·•…⋯⋮—–−×→←↑↓↕↪◂▸▲▼●○◆◇★■≈∞": "-*~~:---x><^v|><>^v@o%o*#~0",
    "«»⟪⟫“”‘’": "<><>\"\"''",
}
_TABLE = str.maketrans("".join(_STAND_INS), "".join(_STAND_INS.values()))


def to_ascii(text: str) -> str:
    return text.translate(_TABLE)
