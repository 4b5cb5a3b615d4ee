"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "annotation": (0.2, 0.13, 0.3),
    "assertion failure": (-0.03, 0.61, 0.59),
    "cleanup": (-0.25, 0.02, -0.01),
    "command": (-0.04, 0.12, 0.05),
    "crash failure": (-0.1, 0.18, 0.12),
    "error failure": (-0.4, 0.09, -0.32),
    "exception failure": (-0.1, -0.13, -0.07),
    "exit failure": (0.05, -0.52, 0.86),
    "failed failure": (-0.01, 0.04, 0.05),
    "failing command": (4.13, 2.07, 0.14),
    "failure": (1.15, 2.58, 2.95),
    "failure of that command": (0.57, 1.0, 0.85),
    "first exit": (0.06, -0.25, -0.12),
    "first failure": (-0.07, 0.05, 0.14),
    "first failure of that command": (0.14, 0.64, 0.26),
    "job": (5.06, 0.0, 0.0),
    "last exit": (0.07, 0.14, -0.4),
    "location": (0.82, 1.02, 0.17),
    "one of few failures": (0.14, 0.14, 1.58),
    "red": (-0.18, -0.16, 0.82),
    "refusal failure": (0.09, 0.12, 0.2),
    "repeat": (-0.02, 0.01, 0.14),
    "summary failure": (-0.01, 0.07, 0.44),
    "test failure": (-0.34, 0.56, -0.07),
    "totals": (0.58, -0.0, -0.09),
    "trace": (2.66, 1.57, 1.66),
    "traceback failure": (-0.0, -0.02, 0.16),
    "trouble": (0.71, 0.82, -0.14),
    "warning": (-0.57, -0.54, -0.02),
}
MEASURES = {
    "base": -1.7,
    "distance from the end": -0.6,
    "length": -1.19,
    "common form": -0.21,
    "indented": 1.6,
    "said again later": -2.76,
}
