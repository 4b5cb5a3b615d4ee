"""Find the lines that hold a whole word, many times faster than a regular expression would."""

from collections.abc import Iterable
from functools import cache

lazy from ahocorasick_rs import BytesAhoCorasick, MatchKind

_SPACE = ord(" ")
_ONLY_WORDS = bytes(
    byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256)
).lower()


class Words:
    """An `ascii_view` between two LFs. Positions are those of `text`."""

    def __init__(self, view: bytes) -> None:
        self.text = b"\n%b\n" % view
        self._spaced = self.text.translate(_ONLY_WORDS)
        self.find = self._spaced.find
        """Searches the text in lower case, with a space for all that is no word character."""

    def found(self, words: tuple[bytes, ...]) -> list[tuple[int, bytes]]:
        """Each place where one of `words`, given in lower case, stands in any case, and which."""
        spaced = self._spaced
        found = _search_for(words).find_matches_as_indexes(spaced)
        return [(start + 1, words[word]) for word, start, stop in found if spaced[stop] == _SPACE]

    def lines(self, positions: Iterable[int]) -> list[int]:
        """The lines at these positions, in order, each once."""
        lines = []
        line, previous = -1, 0
        for position in sorted(positions):
            if step := self.text.count(b"\n", previous, position):
                line += step
                lines.append(line)
            previous = position
        return lines


@cache
def _search_for(words: tuple[bytes, ...]) -> BytesAhoCorasick:
    return BytesAhoCorasick([b" " + word for word in words], MatchKind.LeftmostLongest)
