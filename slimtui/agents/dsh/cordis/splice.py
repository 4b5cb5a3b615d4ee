"""Edits to YAML text that leave every other character where it was."""

import re
from difflib import SequenceMatcher
from typing import Any

from slimtui.agents.dsh.cordis.document import Node, parse
from slimtui.agents.dsh.cordis.layers import Address
from slimtui.agents.dsh.cordis.render import Renderer
from slimtui.agents.installing.settings_file import SettingsFile

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_ONLY_COMMENT = re.compile(r"[ \t]*,?[ \t]*(?:#[^\r\n]*)?(?![^\r\n])")
_FIRST_LINES_COMMENT = re.compile(r"- \w+:(?: [\w-]+)?([ \t]+#[^\r\n]*)(?=[\r\n]+ )")
_COMMA = re.compile(r"(?:\s|#[^\r\n]*+)*+,")
_DASH = re.compile(r"(?:^|(?<=\r))( *)-(?=\s|\Z)", re.MULTILINE)


class Editor:
    """A YAML text under edit. It is parsed again after each splice, so places are never stale."""

    def __init__(self, text: str, file: SettingsFile, render: Renderer) -> None:
        self.text, self.file, self.render = text, file, render
        first_break = _LINE_BREAK.search(text)
        self.newline = first_break[0] if first_break else "\n"
        self.root = parse(text, str(file.path))

    def with_value(self, address: Address, value: Any) -> str:
        """Raises if an alias would make anything else change. One past the last row adds a row."""
        rows = self._node(()).data
        if address == (len(rows),):
            expected = [*rows, value]
            self._append_row(value)
        else:
            expected = replaced(rows, address, value)
            self._put(address, value)
        if not _same(self._node(()).data, expected):
            raise self.file.not_editable()
        return self.text

    def without(self, address: Address) -> str:
        if len(address) > 1 or self._node(()).flow:
            self._remove(address[:-1], address[-1])
        else:
            self._remove_row(int(address[0]))
        return self.text

    def _put(self, address: Address, value: Any) -> None:
        """Make the node at `address` hold `value`, by as few and as small splices as will do."""
        parent = self._node(address[:-1])
        node = parent.children.get(address[-1])
        if node is None:
            self._add(address[:-1], address[-1], value)
        elif _same(node.data, value):
            return
        elif node.is_alias or not node.children or type(node.data) is not type(value):
            self._replace(address, value)
        elif isinstance(value, dict):
            for key, item in value.items():
                self._put((*address, key), item)
            for key in [key for key in node.data if key not in value]:
                self._remove(address, key)
        else:
            self._put_items(address, node.data, value)

    def _append_row(self, row: dict[str, Any]) -> None:
        root = self._node(())
        line_end = self._line_end(root.end)
        if self.text[self._line_start(root.start) : root.end].strip() != "[]":
            self._add((), len(root.children), row)
            return
        # The `[]` of a new profile gives way to block style, which people go on to edit.
        first, *rest = self.render.block([row])
        lines = self._lines(rest, " " * self._column(root.start))
        self._splice(root.start, line_end, first + self.text[root.end : line_end] + lines)

    def _remove_row(self, index: int) -> None:
        root = self._node(())
        start, end = self._opening(root, index), root.children[index].end
        # `_append_row` moves the comment of a `[]` to the first line of its row.
        comment = found[1] if (found := _FIRST_LINES_COMMENT.match(self.text, start)) else ""
        if len(root.children) == 1:
            # dsh will not start on a file without a list.
            self._splice(start, end, f"[]{comment}")
        elif comment:
            self._splice(start, end, comment.lstrip())
        elif self._line_start(start):
            self._remove((), index)
        else:
            line_break = _LINE_BREAK.search(self.text, end)
            self._splice(0, line_break.end() if line_break else end, "")

    def _put_items(self, address: Address, old: list[Any], new: list[Any]) -> None:
        matcher = SequenceMatcher(None, [*map(repr, old)], [*map(repr, new)], autojunk=False)
        for tag, start, stop, new_start, new_stop in reversed(matcher.get_opcodes()):
            if tag == "equal":
                continue
            paired = min(stop - start, new_stop - new_start)
            for offset, item in enumerate(new[new_start:new_stop]):
                if offset < paired:
                    self._put((*address, start + offset), item)
                else:
                    self._add(address, start + offset, item)
            for index in reversed(range(start + paired, stop)):
                self._remove(address, index)

    def _replace(self, address: Address, value: Any) -> None:
        parent = self._node(address[:-1])
        node, in_flow = parent.children[address[-1]], parent.flow
        anchor = f"&{node.anchor} " if node.anchor else ""
        text = anchor + self.render.inline(value, in_flow)
        is_block = bool(node.children) and not node.flow and not node.is_alias
        if node.start == node.end and node.key and node.start == node.key.end:
            self._splice(node.end, node.end, f": {text}")
        elif node.start == node.end and node.key and isinstance(value, dict) and not in_flow:
            margin = " " * (self._column(node.key.start) + 2)
            self._insert_lines(node.end, self.render.block(value), margin)
        elif node.start == node.end:
            self._splice(node.end, node.end, f" {text}")
        elif is_block and node.key:
            self._splice(node.key.end, node.end, f": {text}")
        else:
            self._splice(node.start, node.end, text)

    def _add(self, address: Address, label: str | int, value: Any) -> None:
        """Add a key after a mapping's last one, or an item at an index of a list."""
        parent = self._node(address)
        items = list(parent.children.values())
        index = label if isinstance(label, int) else len(items)
        if parent.flow:
            if isinstance(label, str):
                self._add_in_flow(parent, index, self.render.pair(label, value))
            else:
                self._add_in_flow(parent, index, self.render.inline(value, True))
            return
        lines = self.render.block({label: value} if isinstance(label, str) else [value])
        opening = self._opening(parent, 0)
        margin = " " * self._column(opening)
        if index:
            self._insert_lines(items[index - 1].end, lines, margin)
        else:
            self._splice(opening, opening, (self.newline + margin).join([*lines, ""]))

    def _add_in_flow(self, parent: Node, index: int, text: str) -> None:
        items = list(parent.children.values())
        if not items:
            self._splice(parent.end - 1, parent.end - 1, text)
            return
        neighbour = max(index - 1, 0)
        start, end = self._opening(parent, neighbour), items[neighbour].end
        margin = self.text[self._line_start(start) : start]
        on_own_line = not margin.strip() and _ONLY_COMMENT.match(self.text, end)
        if index == 0:
            self._splice(start, start, f"{text},{self.newline + margin if on_own_line else ' '}")
        elif on_own_line:
            # The neighbour's comment stays on the neighbour's line.
            rest = self.text[end : self._line_end(end)]
            had_comma = rest.lstrip().startswith(",")
            added = self._lines([text + "," * had_comma], margin)
            self._splice(end, end + len(rest), "," * (not had_comma) + rest + added)
        else:
            gap = " " * (self.text[end - 1] == ":")
            self._splice(end, end, f"{gap}, {text}")

    def _remove(self, address: Address, label: str | int) -> None:
        parent = self._node(address)
        items = list(parent.children.values())
        index = list(parent.children).index(label)
        start, end = self._opening(parent, index), items[index].end
        line_start = self._line_start(start)
        starts_line = not self.text[line_start:start].strip()
        comma = _COMMA.match(self.text, end) if parent.flow else None
        has_comma_below = comma and _LINE_BREAK.search(comma[0])
        if starts_line and _ONLY_COMMENT.match(self.text, end) and not has_comma_below:
            start = line_start - (2 if self.text.endswith("\r\n", 0, line_start) else 1)
            end = self._line_end(end)
        elif comma:
            end = comma.end() + self.text.startswith(" ", comma.end())
        elif index and "#" not in self.text[items[index - 1].end : start]:
            start = items[index - 1].end
        if len(items) > 1 or parent.flow or not parent.key:
            self._splice(start, end, "")
            return
        # A block collection cannot be empty, so its key gets an empty flow one.
        after_key = parent.key.end
        between = self.text[after_key:start]
        opener = re.match(r"[ \t]*:(?:[ \t]+[&!]\S*)*", between)
        cut = opener.end() if opener else 0
        empty = " {}" if isinstance(label, str) else " []"
        self._splice(after_key, end, between[:cut] + empty + between[cut:])

    def _opening(self, parent: Node, index: int) -> int:
        """Where a collection's item begins: at its key, its dash or itself."""
        items = list(parent.children.values())
        item = items[index]
        if item.key or parent.flow:
            return (item.key or item).start
        after = items[index - 1].end if index else self._line_start(parent.start)
        dashes = list(_DASH.finditer(self.text, after, item.start))
        return dashes[-1].end(1) if dashes else item.start

    def _node(self, address: Address) -> Node:
        node = self.root
        assert node is not None
        for label in address:
            node = node.children[label]
            if node.is_alias:
                raise self.file.not_editable()
        return node

    def _insert_lines(self, after: int, lines: list[str], margin: str) -> None:
        """Add whole lines below the line that holds `after`."""
        end = self._line_end(after)
        self._splice(end, end, self._lines(lines, margin))

    def _lines(self, lines: list[str], margin: str) -> str:
        return "".join(self.newline + margin + line for line in lines)

    def _line_start(self, position: int) -> int:
        return max(self.text.rfind("\n", 0, position), self.text.rfind("\r", 0, position)) + 1

    def _line_end(self, position: int) -> int:
        rest = _REST_OF_LINE.match(self.text, position)
        return rest.end() if rest else position

    def _column(self, position: int) -> int:
        return position - self._line_start(position)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
        self.root = parse(self.text, str(self.file.path))


def _same(left: Any, right: Any) -> bool:
    """Equal as dsh would see it: `true` is not 1, and a NaN is itself."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_same, left, right))
    if isinstance(left, bool) != isinstance(right, bool):
        return False
    return bool(left == right or (left != left and right != right))


def replaced(data: Any, address: Address, value: Any) -> Any:
    """A copy of `data` with `value` at `address`, and there only, whatever aliases share."""
    if not address:
        return value
    copy = data.copy()
    label, rest = address[0], address[1:]
    copy[label] = replaced(data[label] if rest else None, rest, value)
    return copy
