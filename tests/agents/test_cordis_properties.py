"""Seeded files in many styles: an apply gives the config asked for, and nothing else differs."""

import codecs
import random
import re

import pytest
from ruamel.yaml import YAML

from slimtui.agents.dsh.configuration import load
from slimtui.errors import SlimtuiError
from tests.agents.dsh_homes import add_bundle, make_home, plan_for, undo

STRINGS = ["a", "no", "12", "", "it's", "a: b # c", "C:\\日志\\x", "x, y", "tab\there", "😀", "~"]
PATTERNS = ["a", "no", "12", "^\\d+ ok$", "[a-z], x", "错误", "it's"]
VALUES = {
    "token-slimmer": {
        "maxResultTokens": [0, 1500, 3000],
        "headBudgetRatio": [0.25, 1e-07],
        "foldRepeatedLines": [True, False],
        "statsPath": STRINGS,
        "recovery.enabled": [True, False],
        "recovery.rootDir": STRINGS,
        "reasoning.strategy": ["cold", "auto"],
    },
    "noise-filter": {"headLines": [1, 30], "marker": STRINGS, "keepPatterns": None},
}
ENCODINGS = [(b"", "utf-8")] * 4 + [
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (b"", "gb18030"),
]
SCRIPT = object()


class Writer:
    """Writes YAML in a random style. Every comment is numbered, so that a lost one shows."""

    def __init__(self, rng):
        self.rng = rng
        self.comments = 0

    def comment(self):
        self.comments += 1
        space = self.rng.choice([" ", "   "])
        return f"{space}# note{self.comments} 这是注释" if self.rng.random() < 0.3 else ""

    def flow(self, value, margin):
        if value is SCRIPT:
            return self.rng.choice(["!!js 6 * 1000", "!!js 'f(a, b)'"])
        if isinstance(value, str):
            plain = value.isascii() and value.replace("-", "").isalpha()
            return value if plain else "'" + value.replace("'", "''") + "'"
        if not isinstance(value, dict | list):
            return str(value).lower()
        inner = margin + "  "
        if isinstance(value, dict):
            ends, items = "{}", [f"{k}: {self.flow(v, inner)}" for k, v in value.items()]
        else:
            ends, items = "[]", [self.flow(item, inner) for item in value]
        if not items or self.rng.random() < 0.6:
            pad = self.rng.choice(["", " "])
            return ends[0] + pad + ", ".join(items) + pad + ends[1]
        commas = [","] * (len(items) - 1) + [self.rng.choice(["", ","])]
        lines = [f"\n{inner}{i}{c}{self.comment()}" for i, c in zip(items, commas, strict=True)]
        return f"{ends[0]}{''.join(lines)}\n{margin} {ends[1]}"

    def block(self, value, margin):
        """Lines that each start with a line break and `margin`."""
        text = ""
        is_list = isinstance(value, list)
        for key, item in enumerate(value) if is_list else value.items():
            text += f"\n{margin}" + ("-" if is_list else f"{key}:")
            if not isinstance(item, dict | list) or not item or self.rng.random() < 0.25:
                text += f" {self.flow(item, margin)}{self.comment()}"
            elif is_list and self.rng.random() < 0.9:
                gap = self.rng.choice([" ", " ", "   "])
                text += gap + self.block(item, f"{margin} {gap}").lstrip()
            else:
                steps = [2, 4] if is_list or isinstance(item, dict) else [0, 2, 4]
                text += self.comment() + self.block(item, margin + " " * self.rng.choice(steps))
            if self.rng.random() < 0.1:
                text += "\n" + self.comment()
        return text

    def file(self, rows):
        is_flow = not rows or self.rng.random() < 0.1
        body = "\n" + self.flow(rows, "") if is_flow else self.block(rows, "")
        opening = "# 我的配置文件，请不要删除这些内容" + self.rng.choice(["", "\n---"])
        text = opening + body + self.rng.choice(["\n", "\n", "", "\n# end\n", "\n...\n"])
        bom, codec = self.rng.choice(ENCODINGS)
        return bom + text.replace("\n", self.rng.choice(["\n", "\r\n"])).encode(codec), codec


def some_values(rng, plugin, least=0):
    choices = VALUES[plugin]
    keys = rng.sample(sorted(choices), rng.randint(least, 3))
    return {
        key: rng.choice(choices[key]) if choices[key] else rng.sample(PATTERNS, rng.randint(0, 4))
        for key in keys
    }


def some_config(rng, plugin):
    config = {}
    for key, value in some_values(rng, plugin).items():
        section, _, name = key.rpartition(".")
        holder = config.setdefault(section, {}) if section else config
        holder[name] = SCRIPT if rng.random() < 0.15 else value
    return config


def build_home(rng, home, plugin):
    """Write a random home, and return the codec of each patch file."""

    def rows(count):
        kinds = [
            lambda: {"id": plugin, "config": some_config(rng, plugin)},
            lambda: {"config": some_config(rng, plugin), "id": plugin},
            lambda: {"id": plugin, "disabled": False},
            lambda: {"id": plugin, "name": "wrong", "config": some_config(rng, plugin)},
            lambda: {"id": "other", "config": {"maxResultTokens": SCRIPT, "list": ["x", 1]}},
        ]
        return [rng.choice(kinds)() for _ in range(rng.randint(0, count))]

    entry = {"id": plugin, "name": "package"}
    if rng.random() < 0.5:
        entry["config"] = some_config(rng, plugin)
    if rng.random() < 0.2:
        entry = {"id": "group", "group": True, "config": [entry]}
    insert = [{"insert": [entry, {"id": "other"}]}]
    in_bundle = rng.random() < 0.3
    writer = Writer(rng)
    profile, profile_codec = writer.file(rows(1) + insert * (not in_bundle) + rows(2))
    shared, shared_codec = writer.file(rows(2)) if rng.random() < 0.3 else (None, None)
    path = make_home(home, profile, shared)
    if in_bundle:
        add_bundle(home, "bundle", writer.block(insert, ""))
    return {path: profile_codec, home / "cordis.patch.yml": shared_codec}


def other_rows(text, plugin):
    """The file by an ordinary YAML loader, with the plugin's configs left out."""

    def strip(value):
        if isinstance(value, list):
            return [strip(item) for item in value]
        if isinstance(value, dict):
            mine = value.get("id") == plugin and value.get("name") != "wrong"
            return {k: strip(v) for k, v in value.items() if not (mine and k == "config")}
        return value

    return strip(YAML(typ="base", pure=True).load(text))


@pytest.mark.parametrize("seed", range(150))
def test_an_apply_changes_what_was_asked_and_nothing_else(tmp_path, seed):
    rng = random.Random(seed)
    plugin = rng.choice(sorted(VALUES))
    codec_of = build_home(rng, tmp_path, plugin)
    before = load(tmp_path)
    values = some_values(rng, plugin, least=1)
    plan = plan_for(tmp_path, values, plugin)
    assert not plan.refusal
    if plan.can_write:
        plan.write()
    after = load(tmp_path)
    assert after.settings(plugin) == before.settings(plugin).with_values(values)
    scripts = before.cordis.plugin(plugin).unknown
    assert after.cordis.plugin(plugin).unknown == {
        k: v for k, v in scripts.items() if k not in values
    }
    changed = [path for path, data in before.seen.items() if after.seen[path] != data]
    assert changed == [edit.path for edit in plan.edits]
    if not plan.can_write:
        return

    old, new = (
        config.seen[plan.edits[0].path].decode(codec_of[plan.edits[0].path])
        for config in (before, after)
    )
    assert other_rows(new, plugin) in (
        other_rows(old, plugin),
        [*other_rows(old, plugin), {"id": plugin}],
    )
    assert (new[0], new[-1] == "\n") == (old[0], old[-1] == "\n")
    assert new.count("\r\n") == (new.count("\n") if "\r\n" in old else 0)
    if "keepPatterns" not in values:
        # Each splice touches one line at most; only a list's removed items take comments along.
        assert re.findall(r"# note\d+", new) == re.findall(r"# note\d+", old)
        assert len(re.findall(r"^-(?!-- )", plan.diff, re.MULTILINE)) <= len(values)
    undo(tmp_path)
    assert not before.changed_on_disk()


SCRAPS = [
    *"-:[]{},#&*!|>'\"\n\t?%@\r \0",
    "!!js ",
    "&a ",
    "*a",
    "<<: ",
    "- ",
    "\n  ",
    "\\U7fffffff",
]


def test_a_mangled_file_gets_a_message_or_a_correct_edit(tmp_path):
    rng = random.Random(1)
    outcomes = set()
    for round_ in range(250):
        home = tmp_path / str(round_)
        plugin = rng.choice(sorted(VALUES))
        path = next(iter(build_home(rng, home, plugin)))
        data = path.read_bytes()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data = data[:at] + rng.choice(SCRAPS).encode() + data[at + rng.choice([0, 0, 1, 5]) :]
        path.write_bytes(data)
        values = some_values(rng, plugin, least=1)
        try:
            plan_for(home, values, plugin).write()
        except SlimtuiError:
            outcomes.add("refused")
            assert path.read_bytes() == data
        else:
            outcomes.add("written")
            settings = load(home).settings(plugin)
            assert settings == settings.with_values(values)
    assert outcomes == {"refused", "written"}
