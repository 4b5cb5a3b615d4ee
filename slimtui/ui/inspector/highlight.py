"""Pygments colours for a result's lines, as roles of the theme."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PureWindowsPath

from pygments.lexer import Lexer, RegexLexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import Token, _TokenType

from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.ink import Line

LONGEST_LEXED_LINE = 500
LINES_READ_THROUGH = 4000
_LINE_NUMBER = re.compile(r" *\d+(?:: ?|→|\t)")
_ROLES = {
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.Number: "number",
    Token.Comment: "comment",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
    Token.Name.Tag: "name",
    Token.Name.Decorator: "builtin",
    Token.Name.Builtin: "builtin",
    Token.Generic.Inserted: "good",
    Token.Generic.Deleted: "bad",
    Token.Generic.Heading: "title",
    Token.Generic.Subheading: "builtin",
    Token.Generic.Error: "bad",
    Token.Generic.Emph: "warning",
    Token.Generic.Output: "muted",
}


class OutputLexer(RegexLexer):
    """Times and levels in any command's output."""

    tokens = {
        "root": [
            (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]*Z?", Token.Generic.Output),
            (r"(?:ERROR|FATAL|FAILED|FAIL|[Ee]rror|\w*(?:Error|Exception))\b", Token.Generic.Error),
            (r"(?:WARN|WARNING|[Ww]arning)\b", Token.Generic.Emph),
            (r"(?:PASSED|PASS)\b", Token.Generic.Inserted),
            (r"\w+|\W", Token.Text),
        ]
    }


class Highlighter:
    """Colours any line alone at once; `read_through` then mends strings that span lines."""

    def __init__(self, lines: Sequence[str], content_type: str, subject: str, is_read: bool):
        self._lines = lines
        self._is_read = is_read
        self._lexer = _choose_lexer(content_type, subject, is_read)(stripnl=False)
        self._done: dict[int, Line] = {}

    def line(self, index: int) -> Line:
        if index not in self._done:
            if len(self._done) > 2 * LINES_READ_THROUGH:
                self._done = {i: self._done[i] for i in list(self._done) if i < LINES_READ_THROUGH}
            self._done[index] = next(self._lex(self._lines[index : index + 1]))
        return self._done[index]

    def read_through(self, progress: Progress) -> None:
        if isinstance(self._lexer, OutputLexer):
            return
        lines = self._lines[:LINES_READ_THROUGH]
        for index, line in enumerate(self._lex(lines)):
            self._done[index] = line
            progress(index, len(lines))

    def _lex(self, lines: Sequence[str]) -> Iterator[Line]:
        parts = [self._part(line) for line in lines]
        source = "".join(f"{code}\n" for _number, code, _rest in parts)
        pieces: Line = []
        remaining = iter(parts)
        for _position, token, value in self._lexer.get_tokens_unprocessed(source):
            for place, text in enumerate(value.split("\n")):
                if place:
                    number, code, rest = next(remaining)
                    intact = "".join(piece for piece, _roles in pieces) == code
                    yield [(number, "muted"), *(pieces if intact else [(code, "")]), (rest, "")]
                    pieces = []
                if pieces and pieces[-1][1] == _role(token):
                    pieces[-1] = (pieces[-1][0] + text, pieces[-1][1])
                elif text:
                    pieces.append((text, _role(token)))
        for number, code, rest in remaining:
            yield [(number, "muted"), (code + rest, "")]

    def _part(self, line: str) -> tuple[str, str, str]:
        """A read's line number, the text to colour, and the text to leave."""
        number = _LINE_NUMBER.match(line) if self._is_read else None
        end = number.end() if number else 0
        text = plain(line[end : end + 20 * LONGEST_LEXED_LINE])
        if len(text) > LONGEST_LEXED_LINE:
            return plain(line[:end]), "", text
        return plain(line[:end]), text, ""


def _choose_lexer(content_type: str, subject: str, is_read: bool) -> type[Lexer]:
    if content_type in ("diff", "json") and not is_read:
        return find_lexer_class_by_name(content_type)
    if is_read or content_type == "code":
        words = [subject] if is_read else reversed(subject.split()[:12])
        for word in words:
            name = PureWindowsPath(word.strip("\"'")).name
            found = "." in name and find_lexer_class_for_filename(name)
            if found and found.name != "Text only":
                return found
    by_type = {"diff": "diff", "json": "json", "code": "typescript"}.get(content_type)
    return find_lexer_class_by_name(by_type) if by_type else OutputLexer


@cache
def _role(token: _TokenType) -> str:
    return _ROLES.get(token) or (_role(token.parent) if token.parent else "")
