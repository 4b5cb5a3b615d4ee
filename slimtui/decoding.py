"""The one place where a user's file becomes text."""

import codecs
import os
from typing import NamedTuple

lazy import chardet

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_MULTIBYTE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030")
_ENCODINGS = (*_MULTIBYTE, "cp1252")
_LEAST_CONFIDENCE = 0.005
_CONTROL_BYTES = bytes(range(1, 32))
_ASCII_BYTES = bytes(range(128))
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
    try:
        text, codec = data.decode(), "utf-8"
    except UnicodeDecodeError:
        text = codec = ""
    if not codec or is_binary(data):
        codec = _detect(data, name)
        try:
            # A log that was cut by bytes has a torn character, and the rest of it is good.
            text = data.decode(codec, "replace" if codec == "utf-8" else "strict")
        except UnicodeError as error:
            message = _("{name} is damaged or is not {codec}: {cause}")
            raise SlimtuiError(message.format(name=name, codec=codec, cause=error)) from None
    bom = "\ufeff".encode(codec) if text.startswith("\ufeff") else b""
    return Decoded(text.removeprefix("\ufeff"), codec, bom)


def decode_text(data: bytes, name: str) -> str:
    return decode(data, name).text


def is_binary(data: bytes) -> bool:
    """Whether these are not lines of bytes. A stray NUL, or `find -print0`, is still text."""
    head = data[:8000]
    nuls = head.count(0)
    return nuls > 0 and (nuls + head.decode(errors="replace").count("\ufffd")) * 8 > len(head)


def _detect(data: bytes, name: str) -> str:
    sample, encodings = _sample_and_encodings(data)
    guess = chardet.detect(
        sample, include_encodings=encodings, no_match_encoding=None, compat_names=False
    )
    codec, is_marked = guess["encoding"], guess["confidence"] == 1
    if (chosen := chosen_encoding()) and not (codec and is_marked):
        codec = chosen
    elif codec is None or guess["confidence"] < _LEAST_CONFIDENCE:
        raise SlimtuiError(
            _(
                "{name} is binary or in an encoding that cannot be told; if it is text, save it as "
                "UTF-8 or name its encoding: --encoding cp1252, gb18030, or utf-8 if it is damaged"
            ).format(name=name)
        )
    if codec in ("utf-16", "utf-32"):
        return codec + ("-be" if data.startswith((b"\xfe\xff", b"\0")) else "-le")
    return codec.removesuffix("-sig")


def _sample_and_encodings(data: bytes) -> tuple[bytes, tuple[str, ...]]:
    """What to show chardet, and what to let it choose from."""
    if is_binary(data):
        return data, _ENCODINGS
    # A few lines that are not ASCII would not be noticed in a long log. Colour codes would make a
    # short text pass for binary.
    lines = dict.fromkeys(line for line in data.split(b"\n") if not line.isascii())
    sample = b"\n".join(line.translate(None, _CONTROL_BYTES) for line in lines)
    # It rules UTF-8 out for one torn character, and any bytes can be read as Windows-1252.
    mended = data.decode(errors="ignore").encode()
    torn, whole = len(data) - len(mended), len(mended.translate(None, _ASCII_BYTES))
    if whole > 4 * torn:
        sample = sample.decode(errors="ignore").encode()
    return sample, _MULTIBYTE if 2 * whole >= torn else _ENCODINGS
