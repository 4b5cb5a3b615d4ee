"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "annotation": (0.27, 0.12, 0.4),
    "assertion failure": (-0.11, 0.26, 0.25),
    "cleanup": (-0.36, -0.01, -0.04),
    "command": (-0.2, 0.08, 0.02),
    "crash failure": (0.01, 0.19, 0.19),
    "error failure": (-0.5, 0.13, -0.28),
    "exception failure": (-0.07, 0.04, -0.01),
    "exit failure": (0.13, -0.42, 0.88),
    "failed failure": (-0.17, -0.15, -0.1),
    "failure": (1.34, 2.63, 2.92),
    "first exit": (0.09, -0.13, -0.06),
    "first failure": (-0.0, 0.4, 0.32),
    "last exit": (0.17, 0.16, -0.35),
    "location": (0.76, 0.83, -0.18),
    "one of few failures": (0.07, 0.27, 1.56),
    "red": (-0.24, -0.02, 0.9),
    "refusal failure": (0.13, 0.13, 0.22),
    "repeat": (-0.34, -0.43, -0.18),
    "summary failure": (0.04, 0.12, 0.44),
    "test failure": (-0.17, 0.66, 0.13),
    "totals": (0.55, -0.05, -0.23),
    "trace": (2.48, 1.58, 1.65),
    "traceback failure": (-0.0, 0.05, 0.17),
    "trouble": (0.76, 0.72, -0.11),
    "warning": (-0.55, -0.48, 0.08),
}
MEASURES = {
    "base": -2.37,
    "distance from the end": -0.67,
    "length": -1.24,
    "common form": -0.23,
    "indented": 1.54,
    "said again later": -2.94,
}
