"""The one place where a user's file becomes text."""

import codecs
import os
import re
from contextlib import suppress
from typing import NamedTuple

lazy import chardet

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "cp1252",
)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ASCII_LINES = rb"(?m)^[\x01-\x09\x0b-\x7f]*\n"
_CHOSEN = "SLIMTUI_CHOSEN_ENCODING"
"""In the environment, so that worker processes have it too."""


class Decoded(NamedTuple):
    """A file's text, with its line ends as they were, and the way back to its bytes."""

    text: str
    codec: str
    """`utf-8` (for ASCII too), `utf-16-le`, `gb18030`…: one that adds no mark of its own."""
    bom: bytes

    def encode(self, text: str) -> bytes:
        """`text` saved as this file was."""
        return self.bom + text.encode(self.codec)


def use_encoding(name: str | None) -> None:
    """`--encoding`: that of every file which is not UTF-8 and has no byte-order mark."""
    os.environ.pop(_CHOSEN, None)
    if name is not None:
        try:
            b"a".decode(name, "replace")
        except LookupError, ValueError:
            message = _("there is no encoding {name}; try utf-8, gb18030 or cp1252")
            raise SlimtuiError(message.format(name=name)) from None
        os.environ[_CHOSEN] = codecs.lookup(name).name


def chosen_encoding() -> str | None:
    return os.environ.get(_CHOSEN)


def decode(data: bytes, name: str) -> Decoded:
    """A character that is torn or damaged becomes U+FFFD."""
    text, codec = _as_utf8(data), "utf-8"
    if text is None:
        codec = _codec_of(data, name)
        text = data.decode(codec, "replace")
    bom = "\ufeff".encode(codec) if text.startswith("\ufeff") else b""
    return Decoded(text.removeprefix("\ufeff"), codec, bom)


def decode_text(data: bytes, name: str) -> str:
    return decode(data, name).text


def ends_lines_with_cr(text: str) -> bool:
    """As Excel for Mac saves a CSV. Beside any LF, a CR redraws a line or is part of CRLF."""
    return "\n" not in text and "\r" in text


def _as_utf8(data: bytes) -> str | None:
    """Loading chardet takes longer than all of `slim`, and than an agent may be kept waiting."""
    with suppress(UnicodeDecodeError):
        # A NUL is a sign of UTF-16 without its mark, or of no text at all.
        if "\0" not in (text := data.decode()):
            return text
    return None


def _codec_of(data: bytes, name: str) -> str:
    if (chosen := chosen_encoding()) and not data.startswith(_MARKS):
        return chosen
    codec = chardet.detect(
        # ASCII lines tell nothing, and would outvote the few Chinese ones of a long log.
        re.sub(_ASCII_LINES, b"", data),
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
        compat_names=False,
    )["encoding"]
    if codec is None:
        message = _("{name} is binary; if it is text, name its encoding, such as --encoding utf-8")
        raise SlimtuiError(message.format(name=name))
    if codec in ("utf-16", "utf-32"):
        return codec + ("-be" if data.startswith((b"\xfe\xff", b"\0")) else "-le")
    return codec.removesuffix("-sig")
