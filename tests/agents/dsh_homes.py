"""Small dsh homes for the tests of cordis.patch.yml."""

import json

from slimtui.agents.dsh.configuration import load
from slimtui.engines import get_engine

INSERT = "- insert:\n    - id: token-slimmer\n      name: '@local/dsh-token-slimmer'\n"


def override(config, plugin="token-slimmer"):
    return f"- id: {plugin}\n  config: {config}\n"


def make_home(home, profile_text=INSERT, home_text=None, profile="web"):
    """Write the two patch files, and return the profile's."""
    path = home / "profiles" / profile / "cordis.patch.yml"
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, text in ((path, profile_text), (home / "cordis.patch.yml", home_text)):
        if text is not None:
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def add_bundle(home, package="@local/dsh-token-slimmer", patch=None):
    """List a bundle in the profile `web`; with `patch`, a text or several, install it there too."""
    profile = home / "profiles" / "web"
    bundles = ["@deepseek-ai/dsh-base", package]
    (profile / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": bundles}}}))
    if patch:
        is_list = isinstance(patch, list)
        folder = profile / "node_modules" / package
        folder.mkdir(parents=True)
        texts = {f"./p{n}.yml": text for n, text in enumerate(patch if is_list else [patch])}
        declared = {"patch": list(texts) if is_list else "./p0.yml"}
        (folder / "package.json").write_text(json.dumps({"dsh": {"bundle": declared}}))
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")


def plan_for(home, values, engine="token-slimmer", unset=()):
    config = load(home)
    current = config.settings_over(get_engine(engine).defaults(), lenient=True)
    return config.plan_apply(current.with_values(values), values, unset)


def apply(home, values, engine="token-slimmer", unset=()):
    plan = plan_for(home, values, engine, unset)
    plan.write()
    return plan


def undo(home):
    load(home).plan_undo().write()
