"""What the runners share. They are scripts, for Linux only."""

import fcntl
import os
import re
import socket
import struct
import sys

_SET_FLAGS, _UP = 0x8914, 1


def isolate():
    """Start this script again with an empty environment, and no network but loopback."""
    if os.environ.get("MOCK_UNSHARED") != str(os.getpid()):
        env = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "MOCK_UNSHARED": str(os.getpid())}
        flags = "-rn" if os.geteuid() else "-n"
        os.execvpe("unshare", ["unshare", flags, sys.executable, *sys.argv], env)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def fill(arguments, text):
    """With each {{REGEX}} replaced by its last match in `text`."""

    def last(match):
        return (re.findall(match[1], text) or [match[0]])[-1]

    return {
        key: re.sub(r"\{\{(.+?)\}\}", last, value) if isinstance(value, str) else value
        for key, value in arguments.items()
    }
