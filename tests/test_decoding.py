import codecs
import random

import pytest

from slimtui.decoding import decode, decode_text, use_encoding
from slimtui.errors import SlimtuiError

CHINESE = [
    "错误",
    "\x1b[31m连接失败\x1b[0m",
    "# 预算\r\nmaxResultTokens: 2000\r\n",
    "测试失败：找不到文件 x\n" * 50,
    "ok\n" * 9000 + "连接被拒绝\n" + "ok\n" * 9000,
]
AWKWARD = [
    *("", "\n", "é", "✓", "£5 and 20°C", "████░░░░ 40%\r", "\x1b[31mFAIL\x1b[0m", "\ufffd\ufffd"),
    *("%PDF-1.4 found", "# coding: gbk\n中文", "+/v8 is ASCII"),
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


@pytest.mark.parametrize(
    "text", ["café “naïve” – 5 €\n", "Größe überschritten", "Müller", "informação", "£5 and 20°C"]
)
def test_windows_1252_is_read(text):
    assert decode(text.encode("cp1252"), "a") == (text, "cp1252", b"")


def test_utf16_without_a_mark_is_read():
    assert decode_text("no mark, 没有\n".encode("utf-16-le") * 3, "a") == "no mark, 没有\n" * 3


def test_valid_utf8_is_never_misread():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices("ab \n\r\x1b\x08é€█错😀Ã©", k=chance.randrange(60)))
        assert decode_text(text.encode(), "a") == text


@pytest.fixture
def choose():
    yield use_encoding
    use_encoding(None)


@pytest.mark.parametrize("count", [9, 900])
def test_a_torn_character_does_not_garble_the_rest(count):
    line = "订单 7 已出库\n"
    data, text = (line.encode() * count + b"\xe8\xae\n") * 2, (line * count + "\ufffd\n") * 2
    assert decode_text(data, "a") == text


@pytest.mark.parametrize("line", ["build step passed\n", "✓ passed\n", "订单已出库\n"])
def test_a_log_that_ends_in_a_torn_character_is_read(line):
    assert decode_text(line.encode() * 500 + b"\xe8\xae", "a").startswith(line * 500)


@pytest.mark.parametrize(
    ("text", "codec"), [("CONFIGURAÇÃO", "cp1252"), ("エラーが発生しました", "cp932")]
)
def test_a_named_encoding_overrides_the_guess(choose, text, codec):
    choose(codec)
    assert decode_text(text.encode(codec), "a.log") == text


def test_a_named_encoding_leaves_unicode_files_alone(choose):
    choose("latin-1")
    assert {decode_text("错误".encode(codec), "a") for codec in ("utf-8", "utf-16")} == {"错误"}
    with pytest.raises(SlimtuiError, match="no encoding base64"):
        choose("base64")


@pytest.mark.parametrize(
    "data",
    [
        random.Random(1).randbytes(4000),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01",
    ],
    ids=["random", "image"],
)
def test_what_is_not_text_is_refused_by_name(data):
    with pytest.raises(SlimtuiError, match=r"a\.bin is binary"):
        decode_text(data, "a.bin")
