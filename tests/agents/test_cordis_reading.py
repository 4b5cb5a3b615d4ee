import math

import pytest

from slimtui.agents.dsh.configuration import load
from slimtui.agents.dsh.cordis.document import Script, parse
from slimtui.errors import SlimtuiError
from tests.agents.dsh_homes import INSERT, add_bundle, apply, make_home, override, plan_for


def budget(home, profile=None):
    return load(home, profile).settings("token-slimmer")["maxResultTokens"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("yes", "yes"),
        ("off", "off"),
        ("1_000", "1_000"),
        ("1e3", 1000.0),
        ("010", 10),
        ("0x1F", 31),
        ("0o17", 15),
        ("-.inf", -math.inf),
        ("TRUE", True),
        ("tRUE", "tRUE"),
        ("~", None),
        ("1:30", "1:30"),
        ("a\tb", "a\tb"),
        ("2026-01-02", "2026-01-02"),
        ("'3'", "3"),
        ("!!str 3", "3"),
        ("!!int '3'", 3),
        ("!!js process.exit(1)", Script("process.exit(1)")),
    ],
)
def test_scalars_are_read_as_dsh_reads_them(text, value):
    read = parse(f"key:\t{text}\t# why\n\t\n", "f").data["key"]
    assert (read, type(read)) == (value, type(value))


def test_no_home_gives_the_defaults():
    config = load(None, "web")
    assert not config.settings("token-slimmer").changes()
    assert config.source("token-slimmer") == "defaults"
    assert not config.changed_on_disk()


def test_a_later_config_replaces_an_earlier_one_whole(tmp_path):
    profile = INSERT + override("{maxResultTokens: 1, headBudgetRatio: 0.3}")
    make_home(tmp_path, profile, override("{readMaxResultTokens: 9}"))
    config = load(tmp_path)
    assert config.settings("token-slimmer").changes() == {"readMaxResultTokens": 9}
    assert config.source("token-slimmer") == "home cordis.patch.yml"


def test_a_row_without_config_leaves_it(tmp_path):
    make_home(
        tmp_path, INSERT + override("{maxResultTokens: 1}"), "- {id: token-slimmer, disabled: no}"
    )
    assert budget(tmp_path) == 1
    assert load(tmp_path).source("token-slimmer") == "profile web · plugin disabled"


def test_rows_that_dsh_skips_are_skipped_and_named(tmp_path):
    renamed = "- {id: token-slimmer, name: other, config: {maxResultTokens: 2}}\n"
    make_home(tmp_path, override("{maxResultTokens: 1}") + INSERT + renamed)
    assert budget(tmp_path) == 2000
    early, late = load(tmp_path).warnings
    assert "line 1" in early
    assert "another name" in late


def test_overrides_reach_only_the_later_of_two_inserts(tmp_path):
    twice = INSERT + "      config: {maxResultTokens: 1}\n" + INSERT
    make_home(tmp_path, twice + override("{maxResultTokens: 2}"))
    assert budget(tmp_path) == 2
    make_home(tmp_path, twice + "- {id: token-slimmer, disabled: true}\n")
    assert budget(tmp_path) == 1


def test_the_plugin_is_found_in_a_group_and_under_another_id(tmp_path):
    text = (
        "- insert: [{id: mine, group: true, config: []}]\n"
        "- {id: mine, insert: [{id: diet, name: 'C:\\x\\dsh-token-slimmer\\index.js'}]}\n"
    ) + override("{maxResultTokens: 7}", "diet")
    make_home(tmp_path, text)
    assert budget(tmp_path) == 7
    make_home(tmp_path, text + "- {id: mine, disabled: true}\n")
    assert load(tmp_path).cordis.plugin("token-slimmer").disabled
    make_home(tmp_path, text.replace("group: true", "name: leaf"))
    assert not load(tmp_path).cordis.plugin("token-slimmer").installed


def test_a_bundle_inserts_its_own_entry(tmp_path):
    make_home(tmp_path, "[]")
    add_bundle(tmp_path, "dsh-token-slim")
    config = load(tmp_path)
    assert config.cordis.plugin("noise-filter").installed
    assert not config.cordis.plugin("token-slimmer").installed
    add_bundle(tmp_path, "any-name", INSERT + "      config: {maxResultTokens: 5}\n")
    assert budget(tmp_path) == 5


def test_a_script_is_unknown_and_its_option_keeps_the_default(tmp_path):
    make_home(tmp_path, INSERT + override("{maxResultTokens: !!js 6 * 1000, recovery: !!js x}"))
    config = load(tmp_path)
    assert budget(tmp_path) == 2000
    assert config.cordis.plugin("token-slimmer").is_unknown("recovery.enabled")
    assert "unknown (!!js): maxResultTokens, recovery" in config.source("token-slimmer")


@pytest.mark.parametrize("engine", ["focus", "once"])
def test_slimtuis_own_engines_take_nothing_from_the_plugin(tmp_path, engine):
    make_home(tmp_path, INSERT + override("{readMaxResultTokens: 70, typo: 1}"))
    config = load(tmp_path)
    assert (config.settings(engine).changes(), config.source(engine)) == ({}, "defaults")


def test_a_bundle_may_list_several_patches(tmp_path):
    make_home(tmp_path, "[]")
    later = override("{maxResultTokens: 5, headBudgetRatio: 0.3}")
    add_bundle(tmp_path, patch=[INSERT + "      config: {maxResultTokens: 4}\n", later])
    assert budget(tmp_path) == 5
    apply(tmp_path, {"enabled": False})
    kept = {"enabled": False, "maxResultTokens": 5, "headBudgetRatio": 0.3}
    assert load(tmp_path).settings("token-slimmer").changes() == kept


def test_an_id_inserted_twice_is_named(tmp_path):
    make_home(tmp_path, INSERT + "- insert: [{name: a}, {name: a}]\n")
    assert load(tmp_path).warnings == []
    make_home(tmp_path, INSERT, INSERT)
    (warning,) = load(tmp_path).warnings
    assert "line 2: token-slimmer is inserted twice. An older dsh will not start" in warning
    assert warning in plan_for(tmp_path, {"enabled": False}).notes


def test_profiles_are_offered_when_their_files_differ(tmp_path):
    for profile, text in (("web", INSERT), ("sdk", INSERT), ("acp", "[]")):
        make_home(tmp_path, text, profile=profile)
    config = load(tmp_path)
    assert config.profiles_to_choose("token-slimmer") == ["web", "sdk"]
    assert config.with_profile("sdk").reload().profiles_to_choose("token-slimmer") == []
    make_home(tmp_path, None, override("{}"))
    assert load(tmp_path).profiles_to_choose("token-slimmer") == []


def test_the_profile_with_the_plugin_is_chosen_and_stock_names_first(tmp_path):
    make_home(tmp_path, "[]", profile="web")
    make_home(tmp_path, "[", profile="broken")
    (tmp_path / "profiles" / "node_modules").mkdir()
    assert load(tmp_path).profile == "web"
    make_home(tmp_path, profile="custom")
    assert load(tmp_path).profile == "custom"
    make_home(tmp_path, profile="sdk")
    assert load(tmp_path).profile == "sdk"
    with pytest.raises(SlimtuiError, match="it has: broken, custom, sdk, web"):
        load(tmp_path, "../web")


def test_the_session_store_can_move(tmp_path):
    make_home(tmp_path, override("{root: ~/logs}", "session-persistence-jsonl"))
    assert load(tmp_path).cordis.session_root == tmp_path.home() / "logs"


def test_a_relative_session_root_counts_from_the_current_folder(tmp_path, monkeypatch):
    home, project = tmp_path / "home", tmp_path / "project"
    make_home(home, override("{root: ./logs}", "session-persistence-jsonl"))
    (project / "logs").mkdir(parents=True)
    monkeypatch.chdir(project)
    assert (load(home).cordis.session_root, load(home).warnings) == (project / "logs", [])
    monkeypatch.chdir(tmp_path)
    assert "where it is started" in load(home).warnings[0]


def test_a_file_that_appears_is_a_change(tmp_path):
    make_home(tmp_path)
    config = load(tmp_path)
    assert not config.changed_on_disk()
    make_home(tmp_path, home_text="[]")
    assert config.changed_on_disk()


LAUGHS = "- a0: &a0 [1, 1]\n" + "".join(
    f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INSERT + override("{maxResultTokens: 1_000}"), "line 5: maxResultTokens must be"),
        (INSERT + override("{foldRepeatedLines: yes}"), "foldRepeatedLines must be true or false"),
        (INSERT + override("{recovery: {size: 1}}"), "no option recovery.size"),
        (INSERT + override("{recovery.enabled: true}"), "must be nested"),
        (INSERT + override("5"), "config must be a mapping"),
        (INSERT + override("{budget: !!js 1}"), "no option budget"),
        (INSERT + override("{a: 1, a: 2}"), "a is given twice"),
        ("# nothing\n", r"write \[\]"),
        ("id: token-slimmer\n", "must be a YAML list"),
        ("- token-slimmer\n", "must be a mapping"),
        ("- id: [\n", "line 2: invalid YAML"),
        ("- a: !!python/name:os.system x\n", "cannot read this value"),
        ("- &a {b: *a}\n", "no anchor"),
        ("[]\n---\n[]\n", "one YAML document"),
        pytest.param("[" * 5000, "nested more than", id="deep"),
        pytest.param(LAUGHS, "more than 200,000 values", id="aliases"),
        pytest.param("#" * (1 << 21), "over the limit", id="huge"),
    ],
)
def test_a_bad_config_names_the_file_and_the_cause(tmp_path, text, message):
    make_home(tmp_path, text)
    with pytest.raises(SlimtuiError, match=rf"cordis\.patch\.yml.*{message}"):
        budget(tmp_path)


def test_the_shared_profiles(shared):
    home = shared / "data" / "dsh" / "slimmed"
    assert load(home).source("token-slimmer") == "profile sdk"
    settings = load(home, "short-lines").settings("token-slimmer")
    assert settings.changes() == {"genericMaxLineChars": 300}
