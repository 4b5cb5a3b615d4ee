"""A result as the tool gave it. All selections from one analysis share it."""

from collections.abc import Sequence
from functools import cached_property

from slimtui.engines.text.measure import tokens
lazy from slimtui.engines.text.content_type import content_type


class Original:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = list(texts)

    @cached_property
    def lines(self) -> list[str]:
        return "\n".join(self.texts).split("\n") if self.texts else []

    @cached_property
    def tokens(self) -> int:
        return sum(map(tokens, self.texts))

    @cached_property
    def content_type(self) -> str:
        """Of the largest block."""
        return content_type(max(self.texts, key=len, default=""))

    @cached_property
    def sizes(self) -> list[int]:
        """Each block's number of lines."""
        return [text.count("\n") + 1 for text in self.texts]

    def locate(self, line: int) -> tuple[int, int]:
        """The block of a line, and its place there."""
        block = 0
        while line >= self.sizes[block]:
            line -= self.sizes[block]
            block += 1
        return block, line
