import pytest

from slimtui.commands.main import main
from tests.awkward import awkward_home
from tests.ledger.predictors import chatter
from tests.stores.agent_rows import claude, claude_reply, claude_step, save

PROJECT = "/Users/some one/work/shop"
PRIVATE = ["some one", "secret-prompt", "secret-command", "secret-line", "secret-folder"]


def exported(home, page, *flags):
    assert main(["export", *flags, "--home", str(home), "-o", str(page)]) == 0
    return page.read_text(encoding="utf-8")


def private_home(folder):
    output = "\n".join(chatter(at_300="TypeError: secret-line" + " " * 600))
    rows = [
        claude("user", "secret-prompt"),
        *claude_step("r1", "c1", output, command="deploy secret-command"),
        *claude_step("r2", "c2", output, "Read", file_path=f"{PROJECT}/src/cart.py"),
        *claude_step("r3", "c3", output, "Read", file_path="/Users/some one/secret-folder/a.txt"),
        *claude_step("r4", "c4", output, "Grep", pattern="secret-command"),
        claude_reply("r5"),
    ]
    save(folder / "secret-folder/projects/p/a.jsonl", [row | {"cwd": PROJECT} for row in rows])
    return folder / "secret-folder"


def test_an_audit_holds_text_and_folders_only_when_asked(tmp_path):
    home = private_home(tmp_path)
    flags = ["--engine", "token-slimmer", "--set", "recovery.rootDir=/secret-folder"]
    flags += ["--set", "maxResultTokens=200"]
    page = exported(home, tmp_path / "shared.html", *flags)
    assert [word for word in [*PRIVATE, str(tmp_path)] if word in page] == []
    assert all(word in page for word in (">src/cart.py", "…/a.txt", "dropped failure"))
    page = exported(home, tmp_path / "own.html", *flags, "--with-text")
    assert all(word in page for word in PRIVATE[1:])


def test_an_audit_opens_with_the_answer(tmp_path):
    assert main(["export", "--demo", "-o", str(tmp_path / "page.html")]) == 0
    answer = (tmp_path / "page.html").read_text(encoding="utf-8").partition("</section>")[0]
    assert all(words in answer for words in ("of the bill", "would hide", "Spent"))
    assert "Next: " not in answer


@pytest.mark.parametrize("flags", [[], ["--with-text"], ["pwsh"]])
def test_an_export_is_one_inert_page(tmp_path, flags):
    html = exported(awkward_home(tmp_path / "home"), tmp_path / "page.html", *flags)
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script", "<link", "src=", "href="))


def test_an_export_replaces_nothing_unasked(capsys, tmp_path):
    home, page = awkward_home(tmp_path / "home"), tmp_path / "page.html"
    page.write_text("mine")
    assert main(["export", "--home", str(home), "-o", str(page)]) == 1
    assert main(["export", "--home", str(home), "--force", "-o", str(home / "sessions/a")]) == 1
    assert page.read_text() == "mine"
    assert "never written" in capsys.readouterr().err
