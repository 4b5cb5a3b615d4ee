import codecs
import random

import pytest

from slimtui.decoding import decode, decode_text
from slimtui.errors import SlimtuiError

CHINESE = [
    "错误",
    "# 预算\r\nmaxResultTokens: 2000\r\n",
    "ok\n" * 9000 + "连接被拒绝\n" + "ok\n" * 9000,
]
AWKWARD = [
    *("", "\n", "é", "✓", "£5 and 20°C", "████░░░░ 40%\r", "\x1b[31mFAIL\x1b[0m", "\ufffd\ufffd"),
    *("%PDF-1.4 found", "# coding: gbk\n中文", "+/v8 is ASCII", "./src/a.py\0./src/b.py\0"),
]
SAVED_AS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
]


@pytest.mark.parametrize(("bom", "codec"), SAVED_AS)
def test_unicode_files_give_their_text_and_their_bytes_back(bom, codec):
    for text in CHINESE + AWKWARD:
        data = bom + text.encode(codec)
        decoded = decode(data, "a.log")
        assert decoded == (text, codec, bom)
        assert decoded.encode(text) == data


def test_gb18030_is_read_however_little_of_it_is_chinese():
    for text in CHINESE:
        assert decode(text.encode("gb18030"), "a.log") == (text, "gb18030", b"")


def test_windows_1252_is_read():
    assert decode_text("café “naïve” – 5 €\n".encode("cp1252"), "a") == "café “naïve” – 5 €\n"


def test_valid_utf8_is_never_misread():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices("ab \n\r\x1b\x08é€█错😀Ã©", k=chance.randrange(60)))
        assert decode_text(text.encode(), "a") == text


@pytest.mark.parametrize("line", ["订单已出库\n", "✓ passed\n", "café\n"])
def test_one_torn_character_does_not_garble_the_rest(line):
    assert decode_text(line.encode() * 9 + b"\xe8\xae\n", "a") == line * 9 + "\ufffd\n"


@pytest.mark.parametrize("text", ["Müller", "Größe: 12 µm", "informação"])
def test_an_ambiguous_file_is_refused_with_both_readings(text):
    with pytest.raises(SlimtuiError, match=r"a\.log could be Windows-1252 or GB18030"):
        decode_text(text.encode("cp1252"), "a.log")


@pytest.mark.parametrize(
    "data",
    [
        random.Random(1).randbytes(4000),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01",
        "no mark\n".encode("utf-16-le"),
        "cut short".encode("utf-16")[:-1],
    ],
    ids=["random", "image", "unmarked", "cut"],
)
def test_what_is_not_text_is_refused_by_name(data):
    with pytest.raises(SlimtuiError, match=r"a\.bin is binary"):
        decode_text(data, "a.bin")
