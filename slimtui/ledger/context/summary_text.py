"""Finding where a summary mentions a file or a sentence, by its words, in any script."""

import re
from collections import Counter

LINES_TOGETHER = 3
"""A summary may spread one topic over a heading and the items beneath it."""
_OPENING_CHARS = 300
_STEM = 5
_SEVERAL, _MANY, _MOST = 4, 20, 0.75
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = rf"[{_UNSPACED}]+|\d+|[A-Z]?[^\W\d_A-Z{_UNSPACED}]+|[A-Z]+(?![a-z])"
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about all also an and any are as at be been but by can could d did do does don for from
        get go had has have here how i if in into is it its just let like ll m me my need no not now
        of ok okay on one or our out please re s should so some t that the their them then there
        these they this those to too up us ve want was we were what when where which why will with
        would yeah yes you your 一下 一个 帮我 请你 我们 这个 那个 可以 然后 还有 什么 怎么 现在""",
    )
)


def _words(text: str) -> set[str]:
    """Stems of the telling words. Chinese has no spaces, so each pair of characters is a word."""
    found: set[str] = set()
    for word in re.findall(_WORD, text):
        if re.match(f"[{_UNSPACED}]", word):
            found.update(word[start : start + 2] for start in range(len(word) - 1))
        else:
            found.add(word.casefold())
    return {re.sub(r"(?<=...)(?:e?s|ed|ing|e)$", "", word)[:_STEM] for word in found - _COMMON}


class SummaryText:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n") if text else []
        self._folded = [line.casefold().replace("\\", "/") for line in self.lines]
        self._lines_with: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines):
            for word in _words(line):
                self._lines_with.setdefault(word, []).append(number)

    def line_naming(self, name: str) -> int | None:
        """The first line that has `name` whole: `cart.py` is not in `test_cart.py`."""
        name = name.casefold().replace("\\", "/")
        pattern = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", re.ASCII)
        found = (n for n, line in enumerate(self._folded) if name in line and pattern.search(line))
        return next(found, None)

    def line_about(self, text: str, is_prose: bool = True) -> int | None:
        """The line with most of the text's opening words, if half of them stand near it.

        Long prose is also mentioned if several stand on that line, or most stand anywhere. In a
        command, one path would be several.
        """
        opening = text.strip()[:_OPENING_CHARS]
        # A summary rarely repeats a figure, so one counts only if it does.
        words = {
            word for word in _words(opening) if word in self._lines_with or not word.isdecimal()
        }
        if not words:
            return self.line_naming(opening) if opening else None
        on_line: Counter[int] = Counter()
        near_line: Counter[int] = Counter()
        for lines in (self._lines_with.get(word, []) for word in words):
            on_line.update(lines)
            near_line.update({n - back for n in lines for back in range(LINES_TOGETHER)})
        if not on_line:
            return None
        best = max(on_line, key=lambda line: (on_line[line], -line))
        is_near = max(near_line.values()) >= max(len(words) / 2, min(len(words), 2))
        is_anywhere = len(words & self._lines_with.keys()) >= max(_MOST * len(words), _MANY)
        is_loosely = is_prose and (on_line[best] >= _SEVERAL or is_anywhere)
        return best if is_near or is_loosely else None
