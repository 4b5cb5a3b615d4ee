"""Pygments colours for a result's lines, as roles of the theme."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import PureWindowsPath

from pygments.lexer import Lexer, RegexLexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import Token, _TokenType

from slimtui.report.comparison.subject import Subject
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.lines import Line

LONGEST_LEXED_LINE = 500
LINES_READ_THROUGH = 4000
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
    """Colours any line alone, at once. `with_context` also gets strings that span lines right."""

    def __init__(self, text: NumberedText, lexer: Lexer, opening: list[Line] | None = None) -> None:
        self._text, self._lexer, self._opening = text, lexer, opening or []
        self._lone_line = lru_cache(maxsize=1000)(lambda index: next(self._lex([index])))

    def line(self, index: int) -> Line:
        return self._opening[index] if index < len(self._opening) else self._lone_line(index)

    def with_context(self, progress: Progress) -> Highlighter:
        if isinstance(self._lexer, OutputLexer):
            return self
        count, opening = min(len(self._text), LINES_READ_THROUGH), list[Line]()
        for line in self._lex(range(count)):
            opening.append(line)
            progress(len(opening), count)
        return Highlighter(self._text, self._lexer, opening)

    def _lex(self, indexes: Iterable[int]) -> Iterator[Line]:
        texts = [plain(self._text.body(index)[: 20 * LONGEST_LEXED_LINE]) for index in indexes]
        source = "".join(f"{text * (len(text) <= LONGEST_LEXED_LINE)}\n" for text in texts)
        pieces: Line = []
        remaining = iter(texts)
        for _position, token, value in self._lexer.get_tokens_unprocessed(source):
            for position, text in enumerate(value.split("\n")):
                if position:
                    whole = next(remaining)
                    is_intact = "".join(piece for piece, _roles in pieces) == whole
                    yield pieces if is_intact else [(whole, "")]
                    pieces = []
                if pieces and pieces[-1][1] == _role(token):
                    pieces[-1] = (pieces[-1][0] + text, pieces[-1][1])
                elif text:
                    pieces.append((text, _role(token)))
        for whole in remaining:
            yield [(whole, "")]


def highlighter_for(text: NumberedText, content_type: str, subject: Subject) -> Highlighter:
    lexer = _choose_lexer(content_type, subject.name, subject.is_read)
    return Highlighter(text, lexer(stripnl=False))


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
