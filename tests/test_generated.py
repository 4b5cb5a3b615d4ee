import gettext
import re
from string import Formatter

import pytest

from slimtui.commands.language import choose_language
from tests.generated import CATALOGUE, ROOT, catalogue, generated, messages


def fields(text):
    return {(name, spec) for _text, name, spec, _kind in Formatter().parse(text) if name}


def test_the_generated_pages_are_current():
    pages = {path: content for path, content in generated().items() if path.suffix == ".md"}
    assert [path.name for path, content in pages.items() if path.read_bytes() != content] == []


def test_every_message_is_translated_compiled_and_has_the_same_fields():
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    merged = catalogue()
    for text in messages():
        assert compiled.gettext(text) == merged[text].string != "", text
        assert fields(merged[text].string) == fields(text), text


@pytest.mark.parametrize(
    ("locale", "asked", "language"),
    [("zh_CN.GB18030", None, "zh_CN"), ("de_DE.UTF-8", None, "en"), ("zh_CN.UTF-8", "en", "en")],
)
def test_the_language_is_the_one_asked_for_or_the_locales(monkeypatch, locale, asked, language):
    monkeypatch.setenv("LC_ALL", locale)
    assert choose_language(asked) == language


def test_links_between_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
