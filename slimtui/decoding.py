"""The one place where a user's file becomes text."""

import re
from typing import NamedTuple

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_CODECS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]


class Decoded(NamedTuple):
    """A file's text, with its line ends as they were, and the way back to its bytes."""

    text: str
    codec: str
    """`utf-8` (for ASCII too), `utf-16-le`, `gb18030`…: one that adds no mark of its own."""
    bom: bytes

    def encode(self, text: str) -> bytes:
        """`text` saved as this file was."""
        return self.bom + text.encode(self.codec)


def decode(data: bytes, name: str) -> Decoded:
    """Read by the byte-order mark, else as UTF-8, else GB18030, else Windows-1252."""
    from charset_normalizer import from_bytes

    # An empty sample makes validity alone decide. Judged by its looks, UTF-8 with colour codes or
    # progress bars loses to other codecs, and so does a little Chinese in a long log.
    fits = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_CODECS, preemptive_behaviour=False)
    match = fits.best()
    if not (match and (match.bom or match.encoding == "utf_8")) and _is_torn_utf8(data):
        # As dsh would read it. Another codec would garble all the other characters.
        return Decoded(data.decode("utf-8-sig", "replace"), "utf-8", b"")
    if match is None or (not match.bom and is_binary(data)):
        raise SlimtuiError(
            _(
                "{name} is binary, damaged or in an encoding that cannot be told, such as UTF-16 "
                "without a byte-order mark; if it is text, save it as UTF-8"
            ).format(name=name)
        )
    # Chinese has some of the common characters. Without them, "Größe" would become "Gr鲞e".
    if len(fits) > 1 and not re.search(rb"[\xb0-\xd7][\xa1-\xfe]", data):
        raise SlimtuiError(
            _("{name} could be Windows-1252 or GB18030; save it as UTF-8").format(name=name)
        )
    codec = match.encoding.replace("_", "-")
    if codec in ("utf-16", "utf-32"):
        codec += "-le" if data[0] == 0xFF else "-be"
    return Decoded(str(match), codec, "\ufeff".encode(codec) if match.bom else b"")


def decode_text(data: bytes, name: str) -> str:
    return decode(data, name).text


def _is_torn_utf8(data: bytes) -> bool:
    """Whether nearly all that is not ASCII is UTF-8, as in a log that was cut by bytes."""
    intact = data.decode(errors="ignore")
    lost = len(data) - len(intact.encode())
    return len(intact) - len(intact.encode("ascii", "ignore")) > 3 * lost


def is_binary(data: bytes) -> bool:
    """Whether these are not lines of bytes. A stray NUL, or `find -print0`, is still text."""
    head = data[:8000]
    nuls = head.count(0)
    return nuls > 0 and (nuls + head.decode(errors="replace").count("\ufffd")) * 8 > len(head)
