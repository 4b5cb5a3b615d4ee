"""Filtering one block: its keep lines first, then the first and last of the undecided ones."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, pairwise

from slimtui.engines.noise_filter.lines import LineClass, classify_text, strip_colours
from slimtui.engines.result import Fate, Span
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import SPACE, tokens, tokens_for, units, weigh

_Patterns = tuple[tuple[str, ...], tuple[str, ...]]


class ColourlessBlock:
    """A block, whatever the head and tail. Its own lines are the colourless ones."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._classified: tuple[_Patterns, ClassifiedLines] | None = None

    @cached_property
    def tokens(self) -> int:
        return tokens(self.text)

    @cached_property
    def _stripped(self) -> tuple[str, list[int]]:
        return strip_colours(self.text)

    @cached_property
    def units(self) -> int:
        return units(self._stripped[0])

    @cached_property
    def _starts(self) -> Sequence[int]:
        end = 0
        return array("I", [0, *[end := end + len(x) + 1 for x in self._stripped[0].split("\n")]])

    @cached_property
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

    def classes(self, settings: Settings) -> ClassifiedLines:
        patterns = settings["keepPatterns"], settings["noisePatterns"]
        known = self._classified
        if known is None or known[0] != patterns:
            known = self._classified = (
                patterns,
                ClassifiedLines(self, classify_text(self._stripped[0], *patterns)),
            )
        return known[1]

    def original_classes(self, settings: Settings) -> bytes:
        """The class of each original line."""
        classes = self.classes(settings).of_line
        if not self._stripped[1]:
            return classes
        return bytes(classes[line] for line in sorted([*range(len(classes)), *self._stripped[1]]))


class Section:
    """A part of the output: some of a block's own lines, less each blank line after another."""

    def __init__(self, block: ColourlessBlock, numbers: Sequence[int], after_blank: bool) -> None:
        lines = block.lines(numbers)
        blank = [after_blank, *[not line.lstrip(SPACE) for line in lines]]
        stays = [not (last and this) for last, this in pairwise(blank)]
        self.ends_blank = blank[-1]
        self.numbers = array("I", compress(numbers, stays))
        self.text = "\n".join(compress(lines, stays))
        self.weight = weigh(self.text)
        self._block = block

    @cached_property
    def runs(self) -> list[tuple[range, int]]:
        """Neighbouring lines, all coloured or none, and where they start in the section."""
        numbers, coloured = self.numbers, self._block.coloured
        starts = [
            index
            for index, (last, this) in enumerate(pairwise([-2, *numbers]))
            if last + 1 != this or (last in coloured) != (this in coloured)
        ]
        return [
            (range(numbers[start], numbers[stop - 1] + 1), start)
            for start, stop in pairwise([*starts, len(numbers)])
        ]


class ClassifiedLines:
    def __init__(self, block: ColourlessBlock, of_line: bytes) -> None:
        self.of_line = of_line
        self.keep = self._lines(LineClass.KEEP)
        self.undecided = self._lines(LineClass.UNDECIDED)
        self.keep_section = Section(block, self.keep, after_blank=False)

    def _lines(self, line_class: LineClass) -> Sequence[int]:
        is_of_class = bytes(line_class) + b"\1" + bytes(255 - line_class)
        return array("I", compress(count(), self.of_line.translate(is_of_class)))


class Filtered:
    """The plugin's answer for a block that it acts on."""

    def __init__(self, block: ColourlessBlock, settings: Settings) -> None:
        self.block = block
        self.classes = classes = block.classes(settings)
        head, tail = settings["headLines"], settings["tailLines"]
        undecided = classes.undecided
        repeated: Sequence[int] = ()
        if len(undecided) > head + tail:
            if tail:
                undecided = [*undecided[:head], *undecided[-tail:]]
            else:
                # The plugin's tail is then the slice [-0:], which is everything.
                repeated = undecided[:head]
        self._keep = classes.keep_section
        self._repeated = Section(block, repeated, self._keep.ends_blank)
        self._undecided = Section(block, undecided, self._repeated.ends_blank)
        sections = [part for part in (self._keep, self._repeated, self._undecided) if part.numbers]
        wide = sum(section.weight[0] for section in sections)
        other = sum(section.weight[1] for section in sections) + max(0, len(sections) - 1)

        total = len(classes.of_line)
        self.suppressed = total - len(classes.keep) - len(repeated) - len(undecided)
        self.omitted = total - len(self._keep.numbers) - len(self._undecided.numbers)
        saved = block.units - wide - other
        self.changed = self.suppressed != 0 and saved >= settings["minSavingsChars"]
        self._marker = _fill(
            settings["marker"],
            suppressed=self.suppressed,
            total=total,
            before=block.units,
            after=wide + other,
        )
        if not sections:
            self._marker = "\n" + self._marker
        self.text, self.tokens = block.text, block.tokens
        if self.changed:
            self.text = "\n".join([*(section.text for section in sections), self._marker])
            marker_wide, marker_other = weigh(self._marker)
            self.tokens = tokens_for(wide + marker_wide, other + bool(sections) + marker_other)

    def spans(self, first: int, end: int, at: int) -> Iterator[Span]:
        """With the block from `first` to `end` in the original, and at `at` in the output."""
        block = self.block
        repeated_at = at + len(self._keep.numbers)
        undecided_at = repeated_at + len(self._repeated.numbers)
        if self._repeated.numbers:
            copy = tuple(block.lines(self._repeated.numbers))
            yield Span(Fate.REWRITTEN, first, first, repeated_at, copy)

        runs = [(run, at + offset) for run, offset in self._keep.runs]
        runs += [(run, undecided_at + offset) for run, offset in self._undecided.runs]
        done, landing = first, at
        for run, place in sorted(runs, key=lambda placed: placed[0].start):
            start, stop = first + block.original(run.start), first + block.original(run.stop)
            if done < start:
                yield Span(Fate.OMITTED, done, start, landing)
            if run.start in block.coloured:
                yield Span(Fate.REWRITTEN, start, stop, place, tuple(block.lines(run)))
            else:
                yield Span(Fate.KEPT, start, stop, place)
            done, landing = stop, place + len(run)
        if done < end:
            yield Span(Fate.OMITTED, done, end, landing)
        marker_at = undecided_at + len(self._undecided.numbers)
        yield Span(Fate.REWRITTEN, end, end, marker_at, tuple(self._marker.split("\n")))


def _fill(marker: str, **fields: int) -> str:
    for name, value in fields.items():
        marker = marker.replace(f"{{{name}}}", str(value), 1)
    return marker
