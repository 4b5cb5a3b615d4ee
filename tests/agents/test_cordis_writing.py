import codecs
import errno
import os
import shutil
import stat
import subprocess
import sys

import pytest

from slimtui.agents.dsh.configuration import load
from slimtui.errors import SlimtuiError
from tests.agents.dsh_homes import INSERT, add_bundle, apply, make_home, override, plan_for, undo

BUDGET = {"maxResultTokens": 3000}
ROW = "- id: token-slimmer\n"
FILTER = "- insert: [{id: noise-filter}]\n- id: noise-filter\n  config:\n"
SHARED_WITH_ANOTHER = override("&c {enabled: true}") + override("*c", "other")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "      config:\n        maxResultTokens: 3000\n"),
        (
            override("{maxResultTokens:   1e3 }  # why"),
            override("{maxResultTokens:   3000 }  # why"),
        ),
        (override("{enabled: true}"), override("{enabled: true, maxResultTokens: 3000}")),
        (override("{}"), override("{maxResultTokens: 3000}")),
        (ROW + "  config: # none\n", ROW + "  config: # none\n    maxResultTokens: 3000\n"),
        (
            ROW + "  config:\n     statsPath: !!js a + '#'  # mine\n\n# z",
            ROW
            + "  config:\n     statsPath: !!js a + '#'  # mine\n     maxResultTokens: 3000\n\n# z",
        ),
        (
            override("{\n    enabled: true  # on\n  }"),
            override("{\n    enabled: true,  # on\n    maxResultTokens: 3000\n  }"),
        ),
        (override("{maxResultTokens: !!js 6 * 7}"), override("{maxResultTokens: 3000}")),
        (override("{maxResultTokens: &n 1}"), override("{maxResultTokens: &n 3000}")),
        (
            override("{readMaxResultTokens: &n 1, maxResultTokens: *n}"),
            override("{readMaxResultTokens: &n 1, maxResultTokens: 3000}"),
        ),
        (
            override("{maxResultTokens: &n 1, readMaxResultTokens: *n}"),
            override("{maxResultTokens: &n 3000, readMaxResultTokens: 1}"),
        ),
        (
            override("&c {}", "other") + override("*c"),
            override("&c {}", "other") + override("{maxResultTokens: 3000}"),
        ),
        (
            SHARED_WITH_ANOTHER,
            SHARED_WITH_ANOTHER + ROW + "  config:\n    enabled: true\n    maxResultTokens: 3000\n",
        ),
    ],
)
def test_only_the_value_changes(tmp_path, before, after):
    path = make_home(tmp_path, INSERT + before)
    apply(tmp_path, BUDGET)
    assert path.read_bytes().decode() == INSERT + after


@pytest.mark.parametrize(
    ("before", "items", "after"),
    [
        ("\n    - a  # one\n    - b  # two\n", ["b", "c d"], "\n    - b  # two\n    - 'c d'\n"),
        ("\n    - b  # two\n", ["\\d+", "b"], "\n    - '\\d+'\n    - b  # two\n"),
        ("  # why\n      - a\n", [], " []  # why\n"),
        (' ["a", b, c]\n', ["a", "c", "no"], """ ["a", c, 'no']\n"""),
    ],
)
def test_a_list_keeps_the_items_that_stay(tmp_path, before, items, after):
    path = make_home(tmp_path, f"{FILTER}    keepPatterns:{before}")
    apply(tmp_path, {"keepPatterns": items}, "noise-filter")
    assert path.read_bytes().decode() == f"{FILTER}    keepPatterns:{after}"


@pytest.mark.parametrize(
    ("bom", "codec"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "gb18030"),
    ],
)
def test_encoding_and_line_ends_stay(tmp_path, bom, codec):
    def saved(text):
        return bom + ("# 工具结果的预算，不要删除\n" + text).replace("\n", "\r\n").encode(codec)

    path = make_home(tmp_path, saved(INSERT.rstrip()))
    apply(tmp_path, BUDGET)
    assert path.read_bytes() == saved(INSERT + "      config:\n        maxResultTokens: 3000")


def test_the_home_file_is_changed_when_it_wins(tmp_path):
    profile = INSERT + override("{maxResultTokens: 1}")
    path = make_home(tmp_path, profile, override("{enabled: true}"))
    plan = apply(tmp_path, BUDGET)
    assert plan.edits[0].path == tmp_path / "cordis.patch.yml"
    assert any("every profile" in note for note in plan.notes)
    assert path.read_text() == profile


def test_a_bundle_gets_an_override_with_every_value_in_effect(tmp_path):
    path = make_home(tmp_path, "# Mine.\n[]\n")
    config = (
        "      config:\n        statsPath: !!js home('a', 'b')\n        recovery: {maxBytes: 9}\n"
    )
    add_bundle(tmp_path, patch=INSERT + config)
    plan = apply(tmp_path, {"recovery.enabled": False})
    assert path.read_text() == "# Mine.\n" + plan.snippet
    assert plan.snippet == (
        f"{ROW}  config:\n    statsPath: !!js home('a', 'b')\n"
        "    recovery:\n      maxBytes: 9\n      enabled: false\n"
    )


def test_a_missing_file_is_made_and_undo_removes_it(tmp_path):
    path = make_home(tmp_path, None)
    add_bundle(tmp_path)
    apply(tmp_path, BUDGET)
    assert path.read_text() == ROW + "  config:\n    maxResultTokens: 3000\n"
    undo(tmp_path)
    assert [file.name for file in path.parent.iterdir()] == ["package.json"]


def test_a_script_is_replaced_only_when_its_key_is_named(tmp_path):
    make_home(tmp_path, INSERT + override("{maxResultTokens: !!js 1}"))
    config = load(tmp_path)
    assert not config.plan_apply(config.settings("token-slimmer")).can_write
    assert (
        "+  config: {maxResultTokens: 2000}" in plan_for(tmp_path, {"maxResultTokens": 2000}).diff
    )


def test_a_rejected_config_must_be_mended_whole(tmp_path):
    path = make_home(tmp_path, INSERT + override("{maxResultTokens: lots, typo: 1, recovery: 0}"))
    assert "no option typo" in plan_for(tmp_path, {"maxResultTokens": 2000}).refusal
    apply(tmp_path, {"maxResultTokens": 2000, "recovery.enabled": True}, unset=["typo"])
    mended = override("{maxResultTokens: 2000, recovery: {enabled: true}}")
    assert path.read_text() == INSERT + mended


def test_setting_a_key_that_was_written_with_its_dot_nests_it(tmp_path):
    path = make_home(tmp_path, INSERT + override("{recovery.enabled: false}"))
    apply(tmp_path, {"recovery.enabled": False})
    assert path.read_text() == INSERT + override("{recovery: {enabled: false}}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "dsh plugin --profile web add"),
        (INSERT + override("!!js load()"), "one !!js expression"),
    ],
)
def test_what_cannot_be_written_says_why(tmp_path, text, cause):
    path = make_home(tmp_path, text)
    with pytest.raises(SlimtuiError, match=cause):
        apply(tmp_path, BUDGET)
    assert path.read_text() == text


def test_slimtuis_own_engine_is_pointed_to_on(tmp_path):
    make_home(tmp_path)
    assert "slimtui on --engine focus" in plan_for(tmp_path, BUDGET, "focus").refusal


def test_a_change_to_any_layer_since_the_diff_is_refused(tmp_path):
    path = make_home(tmp_path)
    plan = plan_for(tmp_path, BUDGET)
    (tmp_path / "cordis.patch.yml").write_text(override("{}"))
    with pytest.raises(SlimtuiError, match="changed after the diff"):
        plan.write()
    assert path.read_text() == INSERT


def test_undo_goes_back_one_apply_at_a_time_but_never_over_an_edit(tmp_path):
    path = make_home(tmp_path)
    apply(tmp_path, BUDGET)
    first = path.read_bytes()
    apply(tmp_path, {"enabled": False})
    second = path.read_bytes()
    path.write_bytes(second + b"# mine\n")
    assert "edited after" in load(tmp_path).plan_undo().refusal
    path.write_bytes(second)
    undo(tmp_path)
    assert path.read_bytes() == first
    undo(tmp_path)
    assert path.read_text() == INSERT
    assert "no apply" in load(tmp_path).plan_undo().refusal


@posix_only
def test_mode_and_symlink_stay(tmp_path):
    path = make_home(tmp_path)
    real = path.rename(tmp_path / "dotfile.yml")
    real.chmod(0o640)
    path.symlink_to(real)
    (backup,) = plan_for(tmp_path, BUDGET).write()
    assert path.is_symlink()
    assert "3000" in real.read_text()
    assert backup.read_text() == INSERT
    assert {stat.S_IMODE(file.stat().st_mode) for file in (real, backup)} == {0o640}


def test_a_read_only_file_is_refused_even_for_root(tmp_path):
    path = make_home(tmp_path)
    plan = plan_for(tmp_path, BUDGET)
    path.chmod(0o444)
    assert "read-only" in plan_for(tmp_path, BUDGET).refusal
    with pytest.raises(SlimtuiError, match="read-only"):
        plan.write()
    assert path.read_text() == INSERT


@pytest.mark.parametrize("room", [0, 1])
def test_a_full_disk_leaves_the_file_whole_and_nothing_else(tmp_path, monkeypatch, room):
    def fsync(descriptor, files=iter(range(room))):  # noqa: B008
        if next(files, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    path = make_home(tmp_path)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(SlimtuiError, match="No space left"):
        apply(tmp_path, BUDGET)
    assert path.read_text() == INSERT
    assert list(path.parent.iterdir()) == [path]


KILLED_AT_THE_SECOND_FILE = """
import os, sys, pathlib
from tests.agents.dsh_homes import undo, apply
steps = iter([lambda: None, lambda: os._exit(9)])
os.fsync = lambda descriptor: next(steps)()
apply(pathlib.Path(sys.argv[1]), {"maxResultTokens": 1})
"""


def test_a_kill_in_mid_write_leaves_the_file_whole_and_every_undo_working(tmp_path, pytestconfig):
    path = make_home(tmp_path)
    apply(tmp_path, {"enabled": False})
    apply(tmp_path, BUDGET)
    applied = path.read_bytes()
    command = [sys.executable, "-c", KILLED_AT_THE_SECOND_FILE, tmp_path]
    assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == 9
    assert path.read_bytes() == applied
    undo(tmp_path)
    undo(tmp_path)
    assert path.read_text() == INSERT
    assert "no apply" in load(tmp_path).plan_undo().refusal


def test_undo_finds_the_profile_that_was_changed(tmp_path):
    make_home(tmp_path)
    path = make_home(tmp_path, profile="sdk")
    config = load(tmp_path, "sdk")
    config.plan_apply(config.settings("token-slimmer").with_values(BUDGET)).write()
    assert "no apply" in load(tmp_path, "web").plan_undo().refusal
    undo(tmp_path)
    assert path.read_text() == INSERT


def test_the_backups_of_version_0_1_0_undo(tmp_path, pytestconfig):
    home = shutil.copytree(pytestconfig.rootpath / "tests/data/apply-0.1.0", tmp_path / "home")
    undo(home)
    assert load(home).settings("token-slimmer").changes() == BUDGET
    undo(home)
    assert (home / "profiles/web/cordis.patch.yml").read_text() == "# Mine.\n" + INSERT
