"""The one place where a user's file becomes text."""

from typing import NamedTuple

from slimtui.errors import SlimtuiError
from slimtui.i18n import _


class Decoded(NamedTuple):
    text: str
    codec: str
    bom: bytes

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec)


def decode(data: bytes, name: str) -> Decoded:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if match is None:
        raise SlimtuiError(_("{name} is not text").format(name=name))
    return Decoded(str(match), match.encoding.replace("_", "-"), b"")


def decode_text(data: bytes, name: str) -> str:
    return decode(data, name).text
