"""Find the lines that hold a whole word, many times faster than a regular expression would."""

from collections.abc import Iterable, Iterator

_ONLY_WORDS = bytes(
    byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256)
).lower()


class Words:
    """An `ascii_view` between two LFs. Positions are those of `text`."""

    def __init__(self, view: bytes) -> None:
        self.text = b"\n%b\n" % view
        self.find = self.text.translate(_ONLY_WORDS).find
        """Searches the text in lower case, with a space for all that is no word character."""

    def starts(self, word: bytes) -> Iterator[int]:
        """Where `word`, given in lower case, stands in any case."""
        needle = b" %b " % word
        at = 0
        while at := self.find(needle, at) + 1:
            yield at

    def first_starts(self, words: Iterable[bytes]) -> Iterator[int]:
        """Where each word first stands in each line."""
        for word in words:
            needle = b" %b " % word
            end = 0
            while at := self.find(needle, end) + 1:
                yield at
                end = self.text.index(b"\n", at)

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
