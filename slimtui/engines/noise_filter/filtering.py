"""Filtering one block: its keep lines first, then the first and last of the undecided ones."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count

from slimtui.engines.lazy import lazy
from slimtui.engines.measure import SPACE, tokens, units
from slimtui.engines.noise_filter.lines import LineClass, classify_text, strip_colours
from slimtui.engines.result import Fate, Span
from slimtui.engines.settings import Settings

_Patterns = tuple[tuple[str, ...], tuple[str, ...]]


class Block:
    """A block, whatever the head and tail. Its own lines are the colourless ones."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokens(text)
        self.size = text.count("\n") + 1
        self._classified: tuple[_Patterns, Classes] | None = None

    @lazy
    def _stripped(self) -> tuple[str, list[int]]:
        return strip_colours(self.text)

    @lazy
    def units(self) -> int:
        return units(self._stripped[0])

    @lazy
    def _starts(self) -> Sequence[int]:
        end = 0
        return array("I", [0, *[end := end + len(x) + 1 for x in self._stripped[0].split("\n")]])

    @lazy
    def coloured(self) -> frozenset[int]:
        """The own lines that lost a colour code."""
        if self._stripped[0] is self.text:
            return frozenset()
        originals = self.text.split("\n")
        return frozenset(self._stripped[1]) | {
            line
            for line, text in enumerate(self._stripped[0].split("\n"))
            if text != originals[self.original(line)]
        }

    def lines(self, numbers: Iterable[int]) -> list[str]:
        text, starts = self._stripped[0], self._starts
        return [text[starts[line] : starts[line + 1] - 1] for line in numbers]

    def original(self, line: int) -> int:
        """The original line at which an own line starts; they differ after a code with an LF."""
        return line + bisect_left(self._stripped[1], line)

    def classes(self, settings: Settings) -> "Classes":
        patterns = settings["keepPatterns"], settings["noisePatterns"]
        known = self._classified
        if known is None or known[0] != patterns:
            known = self._classified = (
                patterns,
                Classes(classify_text(self._stripped[0], *patterns)),
            )
        return known[1]

    def original_classes(self, settings: Settings) -> bytes:
        """The class of each original line."""
        classes = self.classes(settings).of_line
        if not self._stripped[1]:
            return classes
        return bytes(classes[line] for line in sorted([*range(len(classes)), *self._stripped[1]]))


class Classes:
    def __init__(self, of_line: bytes) -> None:
        self.of_line = of_line
        self.keep = self._lines(LineClass.KEEP)
        self.undecided = self._lines(LineClass.UNDECIDED)

    def _lines(self, line_class: LineClass) -> Sequence[int]:
        is_of_class = bytes(line_class) + b"\1" + bytes(255 - line_class)
        return array("I", compress(count(), self.of_line.translate(is_of_class)))


class Filtered:
    """The plugin's answer for a block that it acts on."""

    def __init__(self, block: Block, settings: Settings) -> None:
        self.block = block
        self.classes = classes = block.classes(settings)
        head, tail = settings["headLines"], settings["tailLines"]
        undecided = classes.undecided
        if len(undecided) > head + tail:
            # As in the plugin, a tail of 0 is the slice [-0:], which is everything.
            undecided = [*undecided[:head], *undecided[-tail:]]
        taken = [*classes.keep, *undecided]
        lines = block.lines(taken)
        blank = [not line.lstrip(SPACE) for line in lines]
        stays = [not (this and last) for this, last in zip(blank, [False, *blank], strict=False)]
        self.order = list(compress(taken, stays))
        """The own lines of the output, in its order."""
        output = "\n".join(compress(lines, stays))

        total, after = len(classes.of_line), units(output)
        self.suppressed = total - len(taken)
        self.saved = block.units - after
        self.changed = self.suppressed != 0 and self.saved >= settings["minSavingsChars"]
        self.marker: str = settings["marker"]
        fields = {
            "suppressed": self.suppressed,
            "total": total,
            "before": block.units,
            "after": after,
        }
        for name, value in fields.items():
            self.marker = self.marker.replace(f"{{{name}}}", str(value), 1)
        self.text = f"{output}\n{self.marker}" if self.changed else block.text

    @property
    def omitted(self) -> int:
        return len(self.classes.of_line) - len(set(self.order))

    def spans(self, first: int, at: int) -> Iterator[Span]:
        """With the block's first line at `first` in the original and at `at` in the output."""
        block = self.block
        places = {line: at + index for index, line in enumerate(self.order)}
        if repeated := [
            index for index, line in enumerate(self.order) if places[line] != at + index
        ]:
            # A tail of 0 writes the head twice; the first copy counts as added.
            copy = tuple(block.lines(self.order[index] for index in repeated))
            yield Span(Fate.REWRITTEN, first, first, at + repeated[0], copy)

        done, landing = first, at
        for run in _runs(places, block.coloured):
            start, stop = first + block.original(run.start), first + block.original(run.stop)
            if done < start:
                yield Span(Fate.OMITTED, done, start, landing)
            if run.start in block.coloured:
                yield Span(Fate.REWRITTEN, start, stop, places[run.start], tuple(block.lines(run)))
            else:
                yield Span(Fate.KEPT, start, stop, places[run.start])
            done, landing = stop, places[run.start] + len(run)
        end = first + block.size
        if done < end:
            yield Span(Fate.OMITTED, done, end, landing)
        added = self.marker.split("\n") if self.order else ["", *self.marker.split("\n")]
        yield Span(Fate.REWRITTEN, end, end, at + len(self.order), tuple(added))


def _runs(places: dict[int, int], coloured: frozenset[int]) -> Iterator[range]:
    """Lines that are neighbours both before and after, and all coloured or none."""
    lines = sorted(places)
    start = 0
    for index, line in enumerate(lines):
        if places.get(line + 1) != places[line] + 1 or (line in coloured) != (line + 1 in coloured):
            yield range(lines[start], line + 1)
            start = index + 1
