import pytest

from slimtui.report.paths import from_project


@pytest.mark.parametrize(
    ("text", "project", "shown"),
    [
        ("/Users/u/work/shop/src/a.py", "/Users/u/work/shop", "src/a.py"),
        ("/Users/u/work/shop", "/Users/u/work/shop/", "."),
        ("/Users/u/work/shop2/a.py", "/Users/u/work/shop", "~/work/shop2/a.py"),
        ("diff /srv/shop/a '/srv/shop/b c'", "/srv/shop", "diff a 'b c'"),
        ("/backup/srv/shop/a", "/srv/shop", "/backup/srv/shop/a"),
        ("c:/users/小明/商店/a.cs", "C:\\Users\\小明\\商店", "a.cs"),
        ("C:\\Users\\小明\\notes.txt", "D:\\shop", "~\\notes.txt"),
        ("/etc/hosts", "/", "/etc/hosts"),
        ("src/home/page.js", "", "src/home/page.js"),
    ],
)
def test_a_path_is_shown_from_its_project(text, project, shown):
    assert from_project(text, project) == shown
