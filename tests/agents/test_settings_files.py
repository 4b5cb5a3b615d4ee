"""A value put into a settings file, and taken back, leaves every other character in place."""

import json
import random
from pathlib import Path

import pytest

from slimtui.agents.installing.json_file import JsonFile
from slimtui.agents.installing.toml_file import TomlFile
from slimtui.errors import SlimtuiError

JSON, TOML = JsonFile(Path("a.json")), TomlFile(Path("a.toml"))


def random_object(rng, depth=0):
    """JSON with comments, in one of the layouts that people use."""
    pad = "\n" + "  " * (depth + 1) if rng.random() < 0.6 else ""
    keys, lines = rng.sample("abcd", rng.randrange(4)), []
    has_last_comma = rng.random() < 0.3
    for key in keys:
        is_section = depth < 2 and key in "ab"
        scalars = ["1.50", '"// }, \\""', '[1, {"x": ",]"},]', "null"]
        value = random_object(rng, depth + 1) if is_section else rng.choice(scalars)
        comma = "," * (key != keys[-1] or has_last_comma)
        comment = rng.choice(["", "", ' // "c": 1,', " /* } */"]) if pad else ""
        above = rng.choice(["", "", f"{pad}// About it."]) if pad else ""
        lines.append(f'{above}{pad or " " * bool(lines)}"{key}": {value}{comma}{comment}')
    return "{" + "".join(lines) + pad[:-2] * bool(keys) + "}"


@pytest.mark.parametrize("seed", range(20))
def test_values_come_and_go_in_json_with_comments(seed):
    rng = random.Random(seed)
    for _ in range(30):
        original = text = random_object(rng).replace("\n", rng.choice(["\n", "\r\n"]))
        expected, written = JSON.parse(text), []
        for number in range(3):
            *sections, key = keys = (*rng.choices("ab", k=rng.randrange(3)), f"new{number}")
            text, one = JSON.put(text, keys, number)
            written.append(one)
            section = expected
            for name in sections:
                section = section.setdefault(name, {})
            section[key] = number
        assert JSON.parse(text) == expected
        assert JSON.take_back(text, written) == original


@pytest.mark.parametrize("key", "abc")
@pytest.mark.parametrize("indent", [None, 3])
def test_any_member_of_a_json_object_can_be_removed(key, indent):
    members = {"a": [1, {"b": ","}], "b": {}, "c": "}"}
    text = JSON.without_value(json.dumps({"in": members}, indent=indent), ("in", key))
    del members[key]
    assert text == json.dumps({"in": members}, indent=indent)


def test_a_comment_stays_with_its_member():
    text, written = JSON.put('{\n  "a": 1 // One.\n}', ("b",), 2)
    assert text == '{\n  "a": 1, // One.\n  "b": 2\n}'
    assert JSON.take_back(text.replace("2", "2 // Two."), [written]).count("//") == 2


@pytest.mark.parametrize(
    "text", ["", "x = 1", "# c\r\n[a]\r\nx = 1\r\n", "[[h]]\nx = 1\n[a]\n[[h]]\nx = 2\n"]
)
def test_a_value_comes_and_goes_in_toml(text):
    changed, written = TOML.put(text, ("limit",), 5)
    assert TOML.parse(changed) == TOML.parse(text) | {"limit": 5}
    assert TOML.take_back(changed, [written]) == text


def test_a_section_is_made_in_toml_and_goes_again():
    changed, written = TOML.put("x = 1\n", ("a", "b", "limit"), 5)
    assert TOML.parse(changed) == {"x": 1, "a": {"b": {"limit": 5}}}
    assert TOML.take_back(changed, [written]).strip() == "x = 1"


@pytest.mark.parametrize(("file", "text"), [(JSON, '{"a": 1}'), (TOML, "a = 1")])
def test_a_value_is_never_replaced_by_a_section(file, text):
    with pytest.raises(SlimtuiError, match="by hand"):
        file.put(text, ("a", "b"), 1)
