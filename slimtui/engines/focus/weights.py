"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "annotation": (0.16, 0.13, 0.32),
    "assertion failure": (-0.19, 0.44, 0.44),
    "cleanup": (-0.27, 0.01, -0.03),
    "command": (-0.2, -0.04, 0.02),
    "crash failure": (-0.09, 0.14, 0.07),
    "error failure": (-0.47, 0.06, -0.33),
    "exception failure": (-0.03, -0.1, 0.01),
    "exit failure": (0.17, -0.11, 0.61),
    "failed failure": (0.02, 0.08, 0.08),
    "failing command": (4.05, 1.94, 0.01),
    "failure": (1.37, 2.64, 2.46),
    "failure of that command": (-0.26, 0.9, 1.07),
    "first exit": (0.08, -0.09, 1.05),
    "first failure": (0.07, 0.68, 0.81),
    "first failure of that command": (0.13, 1.07, 0.79),
    "job": (5.06, 0.0, 0.0),
    "last exit": (0.1, 0.15, -0.19),
    "location": (0.82, 1.07, 0.24),
    "one of few failures": (0.08, 0.31, 0.87),
    "red": (-0.05, -0.19, 0.37),
    "refusal failure": (0.31, 0.34, 0.38),
    "repeat": (-0.08, -0.03, 0.2),
    "summary failure": (0.0, -0.0, 0.23),
    "test failure": (-0.36, 0.3, -0.22),
    "totals": (0.59, -0.03, -0.08),
    "trace": (2.46, 1.64, 1.54),
    "traceback failure": (0.01, -0.07, 0.16),
    "trouble": (0.69, 0.64, -0.44),
    "warning": (-0.41, -0.34, -0.02),
}
MEASURES = {
    "base": -1.78,
    "distance from the end": -0.6,
    "length": -1.21,
    "common form": -0.19,
    "indented": 1.55,
    "said again later": -2.73,
}
