"""Find the steps of a CI log that failed. Their place says more than any of their words."""

from bisect import bisect_left
from typing import NamedTuple

from slimtui.engines.text.failures import FailureList
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled

_COMMANDS = "\n$ |\n##[group]Run "
_VERDICTS = '\n##[error]|\nThe command "|\nERROR: Job failed|\nExited with code'
_NAMED_COMMAND = r'The command "(?:eval )?(.{1,30})'
_BAD_VERDICT = r"(?!The command )|.*(?:exited with [1-9]|failed)"


class FailedStep(NamedTuple):
    start: int
    """Its command, or 0 if the text shows none."""
    stop: int
    has_command: bool


def failed_steps(finder: LineFinder, failures: FailureList) -> list[FailedStep]:
    """In order. A text that is no CI log is one step, which ends with its last exit code."""
    lines = finder.lines
    commands = finder.holding(_COMMANDS)
    verdicts = [i for i in finder.holding(_VERDICTS) if compiled(_BAD_VERDICT).match(lines[i])]
    exits = [head for kind, head, _stop in failures if kind == "exit"]
    steps: list[FailedStep] = []
    for end in verdicts or exits[-1:] or [len(lines) - 1]:
        count = bisect_left(commands, end)
        earlier = commands[max(count - 50, 0) : count][::-1]
        start = earlier[0] if earlier else 0
        # A script may echo commands of its own, but the verdict names the step's.
        if named := compiled(_NAMED_COMMAND).match(lines[end]):
            opening = "$ " + named[1].partition('"')[0].strip()
            start = next((line for line in earlier if lines[line].startswith(opening)), start)
        if steps and start < steps[-1].stop:
            steps[-1] = steps[-1]._replace(stop=end + 1)
        else:
            steps.append(FailedStep(start, end + 1, bool(earlier)))
    return steps
