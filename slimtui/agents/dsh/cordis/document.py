"""YAML as dsh reads it, with each node's place in the text so that it can be edited there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scanner import Scanner

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

MAX_DEPTH = 64
MAX_NODES = 200_000
"""With aliases written out: a few lines of them can stand for billions of values."""

_TAG_PREFIX = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}
_WORDS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_DECIMAL = re.compile(r"[-+]?[0-9]{1,300}")
_RADIX = re.compile(r"[-+]?0(?:x[0-9a-fA-F]{1,200}|o[0-7]{1,200}|b[01]{1,200})")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")


@dataclass(frozen=True, slots=True)
class Script:
    """A `!!js` value. Only dsh evaluates it; here it is unknown."""

    expression: str
    source: str = field(default="", compare=False)
    """As the file spells it, tag included."""

    def __repr__(self) -> str:
        return f"!!js {self.expression}"


@dataclass(slots=True, eq=False)
class Node:
    data: Any
    """The plain value: a dict, a list, a scalar or a `Script`."""
    start: int
    end: int
    """Just after the node's last character; comments that follow are not part of it."""
    line: int
    anchor: str | None = None
    flow: bool = False
    is_alias: bool = False
    children: dict[str | int, Node] = field(default_factory=dict)
    """By key, or by index in a list."""
    key: Node | None = None
    size: int = 1

    @property
    def scripts(self) -> list[str]:
        """The `!!js` expressions that give this value, or items of this list."""
        items = self.data if isinstance(self.data, list) else [self.data]
        return [item.expression for item in items if isinstance(item, Script)]


class _TabScanner(Scanner):
    """YAML lets a tab separate tokens, as in `key:<tab>value`; ruamel's scanner does not."""

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while width := self._blanks():
            indents = self.allow_simple_key and not self.flow_level
            if indents and self.reader.peek(width) not in "#\r\n\0":
                return
            self.reader.forward(width)
            super().scan_to_next_token()

    def scan_plain_spaces(self, indent: Any, start_mark: Any) -> Any:
        blanks = self.reader.prefix(self._blanks())
        self.reader.forward(len(blanks))
        if blanks and self.reader.peek() not in "\r\n":
            return [blanks]
        return super().scan_plain_spaces(indent, start_mark)

    def _blanks(self) -> int:
        width = 0
        while self.reader.peek(width) in " \t":
            width += 1
        return width


def read_scalar(text: str) -> object:
    """What an unquoted scalar means in YAML 1.2: `yes` is a string and `010` is ten."""
    if text in _WORDS:
        return _WORDS[text]
    if _DECIMAL.fullmatch(text):
        return int(text)
    if _RADIX.fullmatch(text):
        return int(text, 0)
    if _FLOAT.fullmatch(text):
        return float(text)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else text


def parse(text: str, name: str) -> Node | None:
    """The document in `text`, or None if it holds only comments. `name` is for messages."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _TabScanner
    try:
        return _Composer(text, name, yaml.parse(text)).document()
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise fault(name, line, _("invalid YAML: {cause}").format(cause=error.problem)) from None
    except SlimtuiError:
        raise
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        # ruamel raises the last three for an escape past U+10FFFF and for an odd %YAML version.
        cause = str(error).partition("\n")[0]
        problem = _("{file}: invalid YAML: {cause}")
        raise SlimtuiError(problem.format(file=name, cause=cause)) from None


def fault(file: object, line: int, problem: str) -> SlimtuiError:
    words = _("{file}, line {line}: {problem}")
    return SlimtuiError(words.format(file=file, line=line, problem=problem))


class _Composer:
    def __init__(self, text: str, name: str, stream: Iterator[Any]) -> None:
        self.text = text
        self.name = name
        self.stream = stream
        self.anchors: dict[str, Node | None] = {}

    def document(self) -> Node | None:
        root = None
        for event in self.stream:
            if isinstance(event, events.NodeEvent):
                if root:
                    raise self._fault(event, _("dsh reads only one YAML document from a file"))
                root = self._node(event, 0)
        return root

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(None, event.start_mark.index, event.end_mark.index, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if (target := self.anchors.get(event.anchor)) is None:
                problem = _("the alias *{name} has no anchor before it")
                raise self._fault(event, problem.format(name=event.anchor))
            node.data, node.children, node.size = target.data, target.children, target.size
            node.is_alias = True
            return node
        if event.anchor:
            node.anchor, self.anchors[event.anchor] = event.anchor, None
        tag = (event.tag or "").replace(_TAG_PREFIX, "!!")
        if isinstance(event, events.ScalarEvent):
            source = self.text[node.start : node.end].rstrip(" \t\r\n")
            node.end = node.start + len(source)
            node.data = self._scalar(event, tag, source)
        elif tag in ("", "!", "!!seq", "!!map"):
            self._fill(node, event, depth)
        else:
            raise self._bad_tag(event, tag)
        if node.anchor and self.anchors[node.anchor] is None:
            self.anchors[node.anchor] = node
        return node

    def _scalar(self, event: Any, tag: str, source: str) -> object:
        if tag == "!!js":
            return Script(event.value.strip(), "" if event.anchor else source)
        if tag in ("!", "!!str") or (event.style and not tag):
            return event.value
        value = read_scalar(event.value)
        if tag and type(value) not in _TAGGED_TYPES.get(tag.removeprefix("!!"), ()):
            raise self._bad_tag(event, tag)
        return value

    def _fill(self, node: Node, opening: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._fault(opening, _("nested more than {limit} deep").format(limit=MAX_DEPTH))
        is_mapping = isinstance(opening, events.MappingStartEvent)
        node.flow = bool(opening.flow_style)
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            child = self._node(event, depth + 1)
            label: str | int = len(node.children)
            if is_mapping:
                key, child = child, self._node(next(self.stream), depth + 1)
                child.key, label = key, str(key.data)
                if child.start == child.end:
                    # ruamel places a missing value at the next token, which may be lines away.
                    child.start = child.end = self._after_colon(key)
                    child.line = key.line
                if label in node.children:
                    raise self._fault(event, _("{key} is given twice").format(key=label))
                node.size += key.size
            node.children[label] = child
            node.size += child.size
            node.end = child.end
            if node.size > MAX_NODES:
                raise self._fault(event, _("more than {limit:,} values").format(limit=MAX_NODES))
        if event.end_mark.index > event.start_mark.index:
            node.end = event.end_mark.index
        values = {label: child.data for label, child in node.children.items()}
        node.data = values if is_mapping else list(values.values())

    def _after_colon(self, key: Node) -> int:
        colon = re.compile(r"[ \t]*:").match(self.text, key.end)
        return colon.end() if colon else key.end

    def _bad_tag(self, event: Any, tag: str) -> SlimtuiError:
        return self._fault(event, _("dsh cannot read this value as {tag}").format(tag=tag))

    def _fault(self, event: Any, problem: str) -> SlimtuiError:
        return fault(self.name, event.start_mark.line + 1, problem)
