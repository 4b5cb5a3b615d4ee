"""`slimtui completion`: a completion script for a shell."""

from argparse import ArgumentParser, Namespace

import shtab

from slimtui.commands.main import build_parser

EXAMPLES = """\
slimtui completion bash > ~/.local/share/bash-completion/completions/slimtui
slimtui completion zsh > ~/.zfunc/_slimtui
slimtui completion powershell >> $PROFILE"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: Namespace) -> int:
    print(shtab.complete(build_parser(), args.shell))
    return 0
